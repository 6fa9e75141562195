"""What `play` says."""

from collections.abc import Mapping

from .. import words
from ..draw import caption, marks
from ..play.lines import written
from ..play.play_session import Mistake, PlaySession
from ..play.policy import Policy
from ..play.probe import ProofProbe
from . import prose

_NAMED_MOVES = 4


def introduction(session: PlaySession, you: int, policy: Policy) -> str:
    analysis = session.analysis
    scene = analysis.position.scene
    side = analysis.game.notation.players[you]
    if scene.sides:  # a board of text has letters where the picture has colours
        side += f" ({'XO'[you] if scene.sides == scene.colours else scene.sides[you]})"
    opponent = f"{policy.name} play"
    if isinstance(analysis.probe, ProofProbe):
        opponent = opponent.replace("perfect play", "the proof's strategy")
    return f"{analysis.probe.variant}: you are {side}, against {opponent}."


def board(session: PlaySession, values: Mapping[str, marks.Mark] | None = None) -> str:
    analysis = session.analysis
    picture = (
        prose.picture(analysis.position.scene, values or {})
        or f"  {words.echo(analysis.probe.board)}"
    )
    leader = analysis.game.notation.players[analysis.position.turn ^ (analysis.position.lead < 0)]
    lead = f"\n  {leader.capitalize()} has captured {abs(analysis.position.lead)} more."
    return picture + (lead if analysis.position.lead else "")


def reply(session: PlaySession) -> str:
    """Makes the dataset's move."""
    analysis = session.analysis
    aside = " (at random: the proof has no move here)" if not analysis.best else ""
    player = analysis.game.notation.players[analysis.position.turn]
    return f"{player.capitalize()} plays {session.reply()}{aside}."


def hint(session: PlaySession) -> str:
    analysis = session.analysis
    advice = f" Play {_some(analysis.best)}." if analysis.best else ""
    said = " ".join(caption.sentences(analysis, named=True)) + advice
    scene, values = marks.overview(analysis)
    drawn = f"\n{board(session, values)}\n\n{caption.key(analysis.game)}\n" if scene.places else ""
    return drawn + prose.wrap(said)


def _some(moves: list[str]) -> str:
    return words.some(moves, "or", _NAMED_MOVES)


def review(session: PlaySession, you: int) -> str:
    """The result, the moves, and where the result changed hands."""
    game, lines = session.analysis.game, []
    if session.over:
        margin = session.margin(you)
        by = f" by {game.points(abs(margin))}" if game.max_score is not None else ""
        result = f"You {'win' if margin > 0 else 'lose'}{by}." if margin else "It is a draw."
        lines.append(f"{session.stop} {result}" if session.stop else result)
    if len(session.analyses) == 1:
        return "\n".join(lines or ["No move was played."])
    played = session.analysis.line
    lines.append(prose.wrap(f"The game: {written(played.origin, played.moves)}"))
    first = session.analyses[0]
    outset = first.standing() if first.position.turn == you else first.standing().for_opponent()
    lines.append(f"At the outset, best play gave you: {outset.outlook(game)}.")
    mistakes = [
        prose.wrap(_mistake(session, mistake, you), "    ", "  ") for mistake in session.mistakes()
    ]
    proof = isinstance(first.probe, ProofProbe)
    calm = "The proof shows no move that changed that." if proof else "No move changed that."
    return "\n".join([*lines, *(mistakes or [calm])])


def _mistake(session: PlaySession, mistake: Mistake, you: int) -> str:
    game = session.analysis.game
    whose = "your" if mistake.turn == you else f"{game.notation.players[mistake.turn]}'s"
    before, after = (own.outlook(game) for own in (mistake.before, mistake.after))
    change = f"turned {before} into {after}"
    if mistake.after.high >= mistake.before.low:
        change = f"left the strategy that secures {before}"
    return f"Ply {mistake.ply}: {whose} {mistake.move} {change}. Best was {_some(mistake.better)}."
