from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from checker import records
        from review import decisions

        records.expectations.append(decisions.ratified_hashes)
