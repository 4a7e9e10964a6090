"""A manuscript between its upload and the start of its run."""

import time
import uuid
from pathlib import Path
from tempfile import NamedTemporaryFile

import orjson
from django.core.files.uploadedfile import UploadedFile

from supervisor.workbench.manuscripts import Manuscript, read_manuscript
from trellis_web.home import home

_KEPT_SECONDS = 7 * 24 * 3600


def _folder() -> Path:
    (folder := home() / "files" / "manuscripts").mkdir(parents=True, exist_ok=True)
    return folder


def keep(upload: UploadedFile) -> uuid.UUID:
    """Refuses what is no manuscript. Only the text that the paper reads is kept."""
    with NamedTemporaryFile(dir=_folder()) as file:
        file.writelines(upload.chunks())
        file.flush()
        manuscript = read_manuscript(Path(file.name), upload.name or "main.tex")
    for old in _folder().glob("*.json"):
        if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
            old.unlink(missing_ok=True)
    id = uuid.uuid4()
    (_folder() / f"{id}.json").write_bytes(orjson.dumps([manuscript.main, manuscript.files]))
    return id


def kept(id: uuid.UUID) -> Manuscript | None:
    try:
        return Manuscript(*orjson.loads((_folder() / f"{id}.json").read_bytes()))
    except FileNotFoundError:
        return None


def drop(id: uuid.UUID) -> None:
    (_folder() / f"{id}.json").unlink(missing_ok=True)
