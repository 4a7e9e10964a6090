"""Starting Django for a command, so that none needs an earlier set-up step."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from filelock import FileLock

from trellis_web import database
from trellis_web.errors import Refusal
from trellis_web.home import home

starting = threading.Event()
"""Set while `serve` reads the tablets that it was started with."""


def start_django(*, migrate: bool = True) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "trellis_web.settings"
    django.setup()
    if not migrate:
        return
    with migrating():
        call_command("migrate", verbosity=0, skip_checks=True)
    if settings.SECRET_KEY_IS_SHARED:
        from trellis_web.accounts import keys

        settings.SECRET_KEY = keys.kept("secret-key", lambda: settings.SECRET_KEY)


@contextmanager
def migrating() -> Iterator[None]:
    """One process at a time, on all hosts."""
    if database.is_remote():
        try:
            connection.ensure_connection()
        except OperationalError as error:
            reason = str(error).strip().partition("\n")[0]
            raise Refusal(f"The database of DATABASE_URL cannot be used: {reason}") from error
    with FileLock(home() / "setup.lock"), database.locked("migrate"):
        yield
