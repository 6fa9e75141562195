"""A dataset's result in one sentence, with no word that a newcomer would have to look up."""

from collections.abc import Sequence
from contextlib import suppress

from ..errors import InputError
from ..game.outcome import PLAYERS
from ..store.card import verdict
from ..store.dataset import StoredDataset
from ..store.manifest import PROOF, Manifest


def players(folder: StoredDataset) -> Sequence[str]:
    """White and Black, or `first` and `second`. A user's game is not run to find out."""
    with suppress(InputError):
        if not (folder.manifest.rules_sha256 or folder.manifest.openspiel):
            return folder.game().notation.players
    return PLAYERS


def player(names: Sequence[str], side: int) -> str:
    """As it stands in a sentence."""
    return f"the {names[side]} player" if names[side] in PLAYERS else names[side]


def headline(folder: StoredDataset) -> str:
    manifest = folder.manifest
    return _verdict(manifest, players(folder)) if manifest.start else _endgame(manifest)


def _verdict(manifest: Manifest, names: Sequence[str]) -> str:
    start = manifest.start
    if start is None or start.winner not in PLAYERS or manifest.scores == "to gain":
        return verdict(manifest)
    is_whole = not manifest.weak or manifest.variant == f"{manifest.game_variant}-{PROOF}"
    subject = manifest.game_variant if is_whole else f"This position of {manifest.game_variant}"
    winner = player(names, PLAYERS.index(start.winner))
    margin = f" by {abs(start.score)}" if start.score else ""
    return f"{subject} is a win for {winner}{margin} under perfect play."


def _endgame(manifest: Manifest) -> str:
    counts = manifest.positions_by_value
    total = manifest.positions or 1
    win, draw, loss = (f"{counts.get(value, 0) / total:.1%}" for value in ("win", "draw", "loss"))
    return f"The side to move wins {win} of these positions, draws {draw} and loses {loss}."
