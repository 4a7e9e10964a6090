"""What a run takes over when its paper is revised. It is stored, so add fields with defaults."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Heritage:
    restated: tuple[str, ...] = ()  # the labels of the targets to state again
