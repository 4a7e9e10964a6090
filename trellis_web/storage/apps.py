import os

from django.apps import AppConfig
from django.conf import settings

from trellis_web.storage import commons


class StorageConfig(AppConfig):
    name = "trellis_web.storage"

    def ready(self) -> None:
        if settings.SHARED:
            from trellis_web.storage.shelves import cache_bytes

            # A mistake in it should stop the start, and not some job.
            cache_bytes()
            os.environ[commons.VARIABLE] = "trellis_web.storage.site"
