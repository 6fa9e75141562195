"""The lemma that one side can block every line, against a naive search and against tables."""

from functools import cache

import pytest
from tablebase.generators.common import line_blocking

from tablebase.game import registry
from tablebase.game.position import Position

from .test_threat_space import planted, random_positions

slow = pytest.mark.slow


@cache
def maker_wins(lines, is_makers_move):
    """Each line is the cells that the maker still needs."""
    if not lines or not all(lines):
        return bool(lines)
    cells = frozenset.union(*lines)
    if is_makers_move:
        return any(maker_wins(frozenset(own - {c} for own in lines), False) for c in cells)
    return all(maker_wins(frozenset(own for own in lines if c not in own), True) for c in cells)


# The lemma must hold in any order of the maker's moves, and a poor one leans hardest on the zones.
POOR_ORDER = "heaviest(moves & unanswered, weights)", "1 << lowest_bit(moves & unanswered)"
FAULTS = {
    "none": ("_REPLIES = 2", "_REPLIES = 2"),
    "potential whoever moves": ("potential << turn <", "potential <"),
    "no reply in the zone": ("paired | zone | move", "paired | zone"),
    "no pairs in the zone": ("return paired | (zone & empty)", "return zone & empty"),
}


@pytest.mark.parametrize(
    "fault", ["none", *(pytest.param(own, marks=slow) for own in [*FAULTS][1:])]
)
def test_it_agrees_with_a_naive_search_unless_a_fault_is_planted(fault):
    game, false, true, missed = registry.resolve("mnk-5x5-k4"), 0, 0, 0
    lines = game.codec.grid.lines(4)
    blocks = planted(line_blocking, POOR_ORDER, FAULTS[fault])["build_blocks"](lines, 25)
    for position in random_positions(game, 150 if fault == "none" else 400, range(11, 16)):
        own, other, _, _ = game.codec.decode(position.key)
        for maker, blocker, moves in ((own, other, True), (other, own, False)):
            live = (line for line in lines if not any(blocker >> cell & 1 for cell in line))
            needs = (frozenset(cell for cell in line if not maker >> cell & 1) for line in live)
            is_held = not maker_wins(frozenset(needs), moves)
            is_claimed = blocks(maker, blocker, moves, 10_000)
            false += is_claimed and not is_held
            true += is_claimed and is_held
            missed += is_held and not is_claimed
    assert true > 50 and bool(false) == (fault != "none") and missed < true // 10


@slow
def test_it_agrees_with_a_whole_table(solved):
    game, table = registry.resolve("mnk-5x4-k4"), solved("mnk-5x4-k4")
    blocks = line_blocking.build_blocks(game.codec.grid.lines(4), 20)
    rows = table.sql(
        "SELECT board, value FROM positions "
        "WHERE NOT terminal AND ply < 12 AND value <> 'draw' AND hash(board) % 2000 = 0"
    )
    assert len(rows) > 1000
    for board, value in rows.rows():
        own, other, _, _ = game.codec.decode(Position.parse(game, board).key)
        winner, loser = (own, other) if value == "win" else (other, own)
        assert not blocks(winner, loser, value == "win", 10_000), board
