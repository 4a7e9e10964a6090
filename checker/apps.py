from django.apps import AppConfig


class CheckerConfig(AppConfig):
    name = "checker"

    def ready(self) -> None:
        from checker import proofs, records
        from tablet import moving, reading

        reading.verifiers.append(proofs.findings)
        moving.moved.connect(records.follow_tablet)
