from django.apps import AppConfig


class CheckerConfig(AppConfig):
    name = "checker"

    def ready(self) -> None:
        from checker import proofs
        from tablet import reading

        reading.verifiers.append(proofs.findings)
