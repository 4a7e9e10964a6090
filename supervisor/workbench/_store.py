"""A run's versions, and what has been worked out from them, in one SQLite file.

A text goes by its SHA-256, as in a snapshot's manifest. A version is the name of its manifest.
"""

import hashlib
import pickle
import sqlite3
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from trellis_web.errors import Refusal

Manifest = Mapping[str, str]
"""The digest of each file's text, by its path."""

# A manifest is stored in shards, so that a version costs only the few that its edit changed.
_SHARDS = 64
_AT_ONCE = 900
_RECALLED = 50_000


def digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def changed_paths(old: Manifest, new: Manifest) -> list[str]:
    return sorted({path for path, _ in old.items() ^ new.items()})


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._lock = threading.RLock()
        self._db = sqlite3.connect(
            folder / "versions.sqlite3", timeout=120, isolation_level=None, check_same_thread=False
        )
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
        self.manifest = lru_cache(8)(self._manifest)
        self.files = lru_cache(3)(self._files)
        self._recalled: dict[str, Any] = {}

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def _read(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = list(keys)
        found: dict[str, bytes] = {}
        with self._lock:
            for start in range(0, len(wanted), _AT_ONCE):
                some = wanted[start : start + _AT_ONCE]
                query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(some))})"
                found.update(self._db.execute(query, some))
        return found

    def get(self, key: str) -> Any:
        return self.get_all([key]).get(key)

    def get_all(self, keys: Iterable[str]) -> dict[str, Any]:
        return {key: orjson.loads(value) for key, value in self._read(keys).items()}

    def recall(self, keys: Collection[str]) -> dict[str, Any]:
        """As `get_all`, for entries that never change. Two versions have nearly the same ones."""
        return self._once(keys, orjson.loads)

    def _once(self, keys: Collection[str], load: Callable[[bytes], Any]) -> dict[str, Any]:
        with self._lock:
            if len(self._recalled) > _RECALLED:
                self._recalled.clear()
            known = self._recalled
            new = self._read(key for key in keys if key not in known)
            known |= {key: load(data) for key, data in new.items()}
            return {key: known[key] for key in keys if key in known}

    def put(self, entries: Mapping[str, object]) -> None:
        """All of them or none."""
        rows = [(key, orjson.dumps(value)) for key, value in entries.items()]
        if rows:
            with self._writing() as db:
                db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    def objects(self, keys: Collection[str]) -> dict[str, Any]:
        """Only `keep` writes under these keys, and no sandbox sees the store."""
        return self._once(keys, lambda data: pickle.loads(zlib.decompress(data)))

    def keep(self, objects: Mapping[str, object]) -> None:
        self._add({key: pickle.dumps(value) for key, value in objects.items()})

    def data(self, name: str) -> bytes:
        return zlib.decompress(self._read([name])[name])

    def add_texts(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Gives their manifest."""
        manifest = {path: text_digest(text) for path, text in texts.items()}
        self._add({manifest[path]: text.encode() for path, text in texts.items()})
        return manifest

    def _add(self, contents: Mapping[str, bytes]) -> None:
        new = contents.keys() - self._read(contents).keys()
        if rows := [(name, zlib.compress(contents[name], 1)) for name in new]:
            with self._writing() as db:
                db.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", rows)

    def add_version(self, manifest: Manifest) -> str:
        shards: list[dict[str, str]] = [{} for _ in range(_SHARDS)]
        for path in sorted(manifest):
            shards[zlib.crc32(path.encode()) % _SHARDS][path] = manifest[path]
        packed = [orjson.dumps(shard) for shard in shards]
        names = [hashlib.sha256(data).hexdigest() for data in packed]
        version, root = digest(names)[:40], orjson.dumps(names)
        self._add({**dict(zip(names, packed, strict=True)), f"version {version}": root})
        return version

    def _manifest(self, version: str) -> Manifest:
        try:
            names = orjson.loads(self.data(f"version {version}"))
        except KeyError:
            raise Refusal(f"The run's store in {self.folder} has no version {version}.") from None
        manifest: dict[str, str] = {}
        for packed in self._read(names).values():
            manifest |= orjson.loads(zlib.decompress(packed))
        return dict(sorted(manifest.items()))

    def edited(self, version: str, changes: Mapping[str, str | None]) -> str:
        """The version with these texts, and without the files that are None."""
        added = self.add_texts({path: text for path, text in changes.items() if text is not None})
        kept = {path: name for path, name in self.manifest(version).items() if path not in changes}
        return self.add_version(kept | added)

    def _files(self, version: str) -> "Files":
        return Files(self, self.manifest(version))


class Files(Mapping[str, str]):
    """A version's texts by path, each fetched when it is first read."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.store, self.manifest = store, manifest
        self.sheets: Any = None
        self._texts: dict[str, str] = {}

    def __getitem__(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self.store.data(self.manifest[path]).decode()
        return self._texts[path]

    def __contains__(self, path: object) -> bool:
        return path in self.manifest

    def __iter__(self) -> Iterator[str]:
        return iter(self.manifest)

    def __len__(self) -> int:
        return len(self.manifest)
