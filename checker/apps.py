from django.apps import AppConfig


class CheckerConfig(AppConfig):
    name = "checker"

    def ready(self) -> None:
        from checker import records
        from tablet import reading

        reading.verifiers.append(records.findings)
