"""A report's words, for a reader who has not seen the manual."""

import re
from collections.abc import Sequence

from ..game.outcome import PLAYERS
from ..show.headline import player
from ..show.tables import is_number
from ..store.dataset import StoredDataset

_HEADS = {
    "variant": "game",
    "winner": "winner",
    "depth": "plies to the end",
    "depth_plies": "plies to the end",
    "classes": "positions, mirror images as one",
    "games": "possible games",
    "wins": "positions won",
    "draws": "positions drawn",
    "losses": "positions lost",
    "first_wins": "positions that {0} wins",
    "second_wins": "positions that {1} wins",
    "win_classes": "won, mirror images as one",
    "draw_classes": "drawn, mirror images as one",
    "loss_classes": "lost, mirror images as one",
    "longest_win": "longest win, in plies",
    "longest_loss": "longest loss, in plies",
    "class_size": "moves like it",
    "moves": "those moves",
    "value": "value for the side to move",
    "score": "margin",
    "share": "share of all",
    "chance": "chance under random play",
    "slice": "stage",
    "key": "the table's key for the position",
    "leaf": "how it ends",
    "rows": "positions in the proof",
}


def head(column: str, names: Sequence[str]) -> str:
    if column not in _HEADS:
        return column.replace("_", " ")
    return _HEADS[column].format(player(names, 0), player(names, 1))


def stage(name: str, names: Sequence[str]) -> str:
    """`KRvK first` is `KRvK, White to move`."""
    found = re.fullmatch(f"(.*) ({'|'.join(PLAYERS)})", name)
    return f"{found[1]}, {names[PLAYERS.index(found[2])]} to move" if found else name


def cell(value: object, column: str = "", names: Sequence[str] = PLAYERS) -> str:
    if column == "winner" and value in PLAYERS:
        return player(names, PLAYERS.index(value)).removeprefix("the ")
    if column == "slice":
        return stage(str(value), names)
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else f"{value:,}" if is_number(value) else str(value)


def terms(folders: Sequence[StoredDataset]) -> dict[str, str]:
    """Those that the rest of the page uses."""
    manifests = [folder.manifest for folder in folders]
    found = {
        "A ply": "is one player's move, so a win in 5 plies takes the winner three moves.",
        "A position": "is a board with its side to move. A mirror image counts as another.",
        "Won, drawn and lost": "are for the side to move, under perfect play: the winner hurries, "
        "and the loser stalls.",
    }
    if any(manifest.games for manifest in manifests):
        found["A possible game"] = "is one sequence of moves from the start to the end."
    if any(manifest.scores for manifest in manifests):
        found["A margin"] = "is one player's points less the other's."
    if any(manifest.has_dtz for manifest in manifests):
        found["The fifty-move rule"] = "is ignored in the counts and the charts."
    if any(manifest.weak for manifest in manifests):
        found["A proof"] = "is a strategy that answers every reply. It leaves other positions out."
    return found
