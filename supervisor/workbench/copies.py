"""A run's store on several machines. The web host has the tablet's folder, and the rest copies."""

from contextlib import closing
from pathlib import Path

from supervisor.workbench._store import FOLDER, Store


def has_folder(store: Path) -> bool:
    """Whether the run was begun here, so that its tablet's folder is on this machine."""
    if not store.is_dir():
        return False
    with closing(Store(store)) as opened:
        return opened.get(FOLDER) is not None


def send_all(store: Path) -> None:
    with closing(Store(store)) as opened:
        opened.send_all()


def fetch_all(store: Path) -> None:
    with closing(Store(store)) as opened:
        opened.fetch_all()
