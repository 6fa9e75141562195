"""Wins in threat space and their zones, against tables and against a search without them."""

import random
from pathlib import Path

import pytest
from tablebase.generators.common import line_chains, line_counts, line_threats
from tablebase.generators.mnk import Mnk

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables

slow = pytest.mark.slow
GOMOKU = registry.resolve("gomoku")


def zone_kernel(game, length, module=None):
    """In plain Python, so that a fault can be planted."""
    lines, cells = game.codec.grid.lines(length), game.codec.grid.area
    needs = line_counts.build_needs(lines, (1 << cells) - 1)
    chain = line_chains.build_chain(lines, needs, lambda own, other, cells, moves: cells, cells)
    return (module or vars(line_threats))["build_zone"](lines, cells, needs, chain, 100)


def claimed_wins(game, zone, positions):
    """Positions whose mover must win, if the lemmas are right."""
    for position in positions:
        own, other, _, _ = game.codec.decode(position.key)
        if zone(own, other):
            yield position
        elif relevant := zone(other, own):
            for child in position.children().values():
                stone = game.codec.decode(child.key)[1] ^ own
                if not stone & relevant:
                    yield child


def random_positions(game, count, stones, cells=None):
    rng = random.Random(game.variant)
    while count:
        position = Position.start(game)
        for move in rng.sample(cells or game.notation.names, rng.choice(stones)):
            if not position.is_over:
                position = position.moves()[move]
        if not position.is_over:
            count -= 1
            yield position


@pytest.mark.parametrize(
    ("variant", "length"),
    [("mnk-4x3-k3", 3), pytest.param("mnk-4x4-k3", 3, marks=slow)],
)
def test_they_agree_with_a_whole_table(variant, length, solved):
    game, table = registry.resolve(variant), solved(variant)
    boards = table.sql("SELECT board FROM positions WHERE NOT terminal AND ply < 7")["board"]
    positions = (Position.parse(game, board) for board in boards)
    won = [own.board for own in claimed_wins(game, zone_kernel(game, length), positions)]
    assert len(won) > 1000 and set(table.lookup(won)["value"]) == {"win"}


def refuted(game, positions, limit):
    """How many a search with no threat space shows not to be wins, and how many to be."""

    class Plain(Mnk):
        kernel_id, threat_effort = f"{game.variant} plain", 0

    plain = Plain(game.codec.grid, game._length, misere=False)
    with SearchLimits.of(None, "2G", None).search(plain, []) as search:
        claims = (Claim(own.key, 1) for own in positions if not own.is_over)
        found = list(search.each(lambda searcher, claim: searcher.test(claim, limit), claims))
    return sum(own is not None and own < 1 for own in found), found.count(1)


FAULTS = {
    "none": ("_DEEPEST = 12", "_DEEPEST = 12"),
    "no counter-threats": (" | needs(found[LOSER], own)[1]", ""),
    "answers that make a threat later": ("needs(found[LOSER], own)[1]", "needs(other, own)[1]"),
    "no lines that lack three": ("answers | openings(found[LOSER], own)[0]", "answers"),
    "one answer": ("answers ^= given", "answers = 0"),
}


@slow
@pytest.mark.parametrize("fault", FAULTS)
def test_lines_of_four_agree_with_a_search_unless_a_fault_is_planted(fault):
    (right, wrong), source = FAULTS[fault], Path(line_threats.__file__).read_text()
    assert source.count(right) == 1
    module = {"__package__": line_threats.__package__}
    exec(source.replace(right, wrong), module)
    game = registry.resolve("mnk-5x5-k4")
    positions = random_positions(game, 2500, range(4, 12))
    false, true = refuted(game, claimed_wins(game, zone_kernel(game, 4, module), positions), 10**7)
    assert true > 1000 and bool(false) == (fault != "none")


@pytest.mark.parametrize(
    "count", [pytest.param(150, marks=slow), pytest.param(10_000, marks=pytest.mark.huge)]
)
def test_gomoku_agrees_with_a_search_without_them(count):
    """Each position is a win, or gives a reply outside its zone."""
    compiled, tables, rng = compiled_game_for(GOMOKU), EndgameTables(), random.Random(0)
    middle = [f"{column}{row}" for column in "efghijk" for row in range(5, 12)]

    def claims():
        for position in random_positions(GOMOKU, count, range(6, 20), middle):
            low, kept = compiled.moves_of(position.key, 1, tables.address)
            near = [position.moves().get(cell) for cell in middle] if low < 1 else []
            boards = {compiled.rules.board_of(own.key)[:2]: own for own in near if own}
            ruled_out = [own for board, own in boards.items() if board not in kept]
            yield from [position] if low == 1 else rng.sample(ruled_out, min(len(ruled_out), 1))

    false, true = refuted(GOMOKU, claims(), 200_000)
    assert not false and true > count // 2


@slow
def test_a_win_by_quiet_moves_is_proved_and_played_out(prove, cli):
    row = prove("gomoku", "--moves", "h8 a1 i9 a15")
    assert row["value"] == "win" and "zones" in cli("verify", row["dataset"]).out
    proof, rng, moves = tablebase.open(row["dataset"]), random.Random(0), []
    while not (found := proof.probe(moves=moves)).terminal:
        assert found.winner == "first", moves
        moves.append(found.line[0] if found.to_move == "first" else rng.choice(found.moves).move)
    assert found.winner == "first"
