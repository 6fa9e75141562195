"""What `play` says."""

from collections.abc import Mapping

from .. import words
from ..analyse.duel import Duel, Slip
from ..analyse.policy import Policy
from ..analyse.probe import ProofProbe
from ..draw import caption, marks
from ..rules.game import Step
from . import prose

_NAMED_MOVES = 4


def introduction(duel: Duel, you: int, policy: Policy) -> str:
    look = duel.look
    scene, side = look.scene, look.game.players[you]
    if scene.sides:  # a board of text has letters where the picture has colours
        side += f" ({'XO'[you] if scene.sides == scene.colours else scene.sides[you]})"
    return f"{look.probe.variant}: you are {side}, against {policy.name} play."


def board(duel: Duel, values: Mapping[str, marks.Mark] | None = None) -> str:
    look = duel.look
    picture = prose.picture(look.scene, values or {}) or f"  {words.echo(look.probe.board)}"
    leader = look.game.players[look.setup.turn ^ (look.lead < 0)]
    lead = f"\n  {leader.capitalize()} has captured {abs(look.lead)} more."
    return picture + lead * bool(look.lead)


def reply(duel: Duel) -> str:
    """Makes the dataset's move."""
    look = duel.look
    aside = " (at random: the proof has no move here)" * (not look.best)
    return f"{look.game.players[look.setup.turn].capitalize()} plays {duel.reply()}{aside}."


def hint(duel: Duel) -> str:
    look = duel.look
    advice = f" Play {_some(look.best)}." if look.best else ""
    said = " ".join(caption.sentences(look, named=True)) + advice
    scene, values = marks.overview(look)
    drawn = f"\n{board(duel, values)}\n\n{caption.key(look.game)}\n" * bool(scene.places)
    return drawn + prose.wrap(said)


def _some(moves: list[str]) -> str:
    return words.some(moves, "or", _NAMED_MOVES)


def review(duel: Duel, you: int) -> str:
    """The result, the moves, and where the result changed hands."""
    game, lines = duel.look.game, []
    if duel.over:
        margin = duel.margin(you)
        by = f" by {abs(margin)}" * (game.top_score is not None)
        result = f"You {'win' if margin > 0 else 'lose'}{by}." if margin else "It is a draw."
        repeated = "The position has arisen three times, which ends the game. " * duel.repeated
        lines.append(repeated + result)
    if len(duel.looks) == 1:
        return "\n".join(lines or ["No move was played."])
    lines.append(prose.wrap(f"The game: {' '.join(duel.look.setup.played)}"))
    first = duel.looks[0]
    outset = first.standing().before(Step(first.setup.key, 0, again=first.setup.turn == you))
    lines.append(f"At the outset, best play gave you: {words.outlook(*outset, game.top_score)}.")
    slips = [prose.wrap(_slip(duel, slip, you), "    ", "  ") for slip in duel.slips()]
    proof = isinstance(first.probe, ProofProbe)
    calm = "The proof shows no move that changed that." if proof else "No move changed that."
    return "\n".join([*lines, *(slips or [calm])])


def _slip(duel: Duel, slip: Slip, you: int) -> str:
    game = duel.look.game
    whose = "your" if slip.turn == you else f"{game.players[slip.turn]}'s"
    before, after = (words.outlook(*own, game.top_score) for own in (slip.before, slip.after))
    change = f"turned {before} into {after}"
    if slip.after.high >= slip.before.low:
        change = f"left the strategy that secures {before}"
    return f"Ply {slip.ply}: {whose} {slip.move} {change}. Best was {_some(slip.better)}."
