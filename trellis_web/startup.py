"""Starting Django for a command, so that none needs an earlier set-up step."""

import os
import threading

import django
from django.core.management import call_command
from filelock import FileLock

from trellis_web.home import home

starting = threading.Event()
"""Set while `serve` reads the tablets that it was started with."""


def start_django(*, migrate: bool = True) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "trellis_web.settings"
    django.setup()
    if migrate:
        with FileLock(home() / "setup.lock"):
            call_command("migrate", verbosity=0, skip_checks=True)
