from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from checker import records
        from review import amendments, decisions
        from tablet import earlier

        records.expectations.append(decisions.ratified_hashes)
        earlier.finders.append(amendments.moment_before)
