"""Hex's edge templates, against a search that has none."""

import pytest
from tablebase.generators.hex import Hex, templates
from tablebase.generators.hex.connections import GRADE_ROOM, build_connect
from tablebase.generators.hex.graph import Graphs

from tablebase.game import registry
from tablebase.game.kernel import lowest_bit
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover.compiled_game import Claim

GAME = registry.resolve("hex-8x8")
GRID, FULL = GAME.codec.grid, (1 << 64) - 1


def alone(edge, tip, carrier):
    """The opponent is to move, and has every cell but these and a way to the far edge."""
    y, x = divmod(tip, 8)
    steps = range((y, x)[edge // 2], -1, -1) if edge % 2 else range((y, x)[edge // 2], 8)
    stones = sum(1 << (8 * step + x if edge < 2 else 8 * y + step) for step in steps)
    return FULL & ~stones & ~carrier, stones, 1 - edge // 2


def placements():
    return [(edge, *own) for edge in range(4) for own in templates.placed(GRID, edge)]


def test_h_search_links_the_edges_by_each():
    connect = build_connect(Graphs(GRID))
    for edge, tip, carrier in placements()[::3]:
        stones = alone(edge, tip, carrier)[1]
        assert connect(stones, carrier, edge // 2, False, [0] * GRADE_ROOM) == 0


@pytest.mark.slow
def test_each_holds_and_needs_all_its_cells(monkeypatch):
    class Plain(Hex):
        kernel_id = "hex-8x8 without templates"

    whole = placements()
    less = [(edge, tip, carrier ^ (1 << lowest_bit(carrier))) for edge, tip, carrier in whole]
    monkeypatch.setattr(templates, "TEMPLATES", ())
    with SearchLimits.of(None, "2G", None).search(Plain(GRID, swap=False), []) as search:
        claims = (Claim(GAME.codec.encode(*alone(*own), 0), 1) for own in whole + less)
        found = list(search.each(lambda searcher, claim: searcher.test(claim), claims))
    assert len(whole) == 20 and found == [-1] * 20 + [1] * 20
