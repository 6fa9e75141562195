"""What an export is to hold. This is apart from the export itself, which is slow to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    where: str | None
    expand: bool
    edges: bool
    sample: int | None
    split: str | None
    seed: int
    best_moves: bool
