"""The kinds of job. An app registers its handlers in its `tasks` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trellis_web.jobs.claims import Claim

Handler = Callable[["Claim"], None]


@dataclass(frozen=True)
class Kind:
    handler: Handler
    queue: str


KINDS: dict[str, Kind] = {}


def handles(kind: str, queue: str = "default") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        KINDS[kind] = Kind(handler, queue)
        return handler

    return register


def queues() -> set[str]:
    return {kind.queue for kind in KINDS.values()}
