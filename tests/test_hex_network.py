"""The search of Hex that a network guides."""

import random

import numpy as np
import pytest
from tablebase.generators.hex import Hex, search, views

from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover.claims import securing, solve
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables
from tablebase.prover.search import Search

from .test_prover import margin, sample


def test_a_description_fits_its_room_and_links_only_its_nodes():
    game, rng = registry.resolve("hex-9x9"), random.Random(0)
    network, glance = game.build_heuristics().cell_network, game.build_lemmas().glance
    position, described = Position.start(game), 0
    while True:
        own, other, _, _ = game.codec.decode(position.key)
        notes, words = [0] * network.notes, [0] * network.room
        if not (kept := glance(own, other, 1, notes)[2]):
            break
        network.describe(own, other, kept, 1, notes, words)
        nodes, end, *rest = words
        assert not kept & ~sum(1 << cell for cell in rest[:nodes])
        at = 2 + nodes
        while at < end:
            links = words[at + 1 : at + 1 + (words[at] >> 32)]
            assert words[at] >> 16 & 0xFFFF < network.kinds
            assert all(word & 0xFFFF < nodes for word in [words[at], *links])
            at += 1 + len(links)
        cell = rng.choice([cell for cell in range(81) if kept >> cell & 1])
        position, described = position.moves()[game.notation.names[cell]], described + 1
    assert described > 5


def test_a_glance_claims_what_the_lemmas_do_and_a_half_turn_the_same():
    """The checker trusts it in their place."""
    game, rng = registry.resolve("hex-7x7"), random.Random(0)
    lemmas, room = game.build_lemmas(), game.build_heuristics().cell_network.notes

    def turned(cells):
        return int(f"{cells:049b}"[::-1], 2)

    masks = set()
    for _ in range(20):
        stones = [1 << cell for cell in rng.sample(range(49), 8)]
        own, other = sum(stones[:4]), sum(stones[4:])
        low, high, kept = lemmas.glance(own, other, 1, [0] * room)
        assert (low, high) == lemmas.bounds(own, other)
        assert low == 1 or kept == lemmas.prune(own, other)
        assert lemmas.glance(own, other, 0, [0] * room) == (low, high, kept)
        assert lemmas.glance(turned(own), turned(other), 1, [0] * room) == (low, high, turned(kept))
        masks.add(kept)
    assert len(masks) > 3


@pytest.mark.slow
@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize(("weights", "trusted"), [("learnt", 0), ("learnt", 48), ("random", 48)])
def test_it_finds_a_tables_values_and_moves(weights, trusted, swap, solved, monkeypatch, tmp_path):
    """Where nothing is trusted, proof numbers do it all."""
    monkeypatch.setattr(search, "_UNGUIDED_CELLS", 0)
    monkeypatch.setattr(
        search, "hex_network", lambda *given: views.hex_network(*given)._replace(trusted=trusted)
    )
    if weights == "random":
        shape = np.load(views.WEIGHTS).shape
        np.save(tmp_path / "own.npy", np.random.default_rng(0).normal(0, 0.1, shape))
        monkeypatch.setattr(views, "WEIGHTS", tmp_path / "own.npy")
    game = Hex(registry.resolve("hex-4x4").codec.grid, swap)
    table = solved(game.variant)
    rows = sample(table, 500)

    def rate(searcher, row):
        position = Position.parse(game, row["board"])
        value = solve(searcher, position).low
        return value, position.moves()[securing(searcher, position, value)[0]]

    with SearchLimits.of(2, "1G", None).search(game, []) as own:
        assert own.compiled.heuristics.cell_network
        values, children = zip(*own.each(rate, rows), strict=True)
        assert list(values) == list(map(margin, rows))
        assert [-value.low for value in own.each(solve, children)] == list(values)


@pytest.mark.slow
def test_a_search_ends_although_its_table_has_room_for_one_entry_of_a_position(monkeypatch):
    monkeypatch.setattr(search, "_UNGUIDED_CELLS", 0)
    game = Hex(registry.resolve("hex-4x4").codec.grid, swap=False)
    with Search(compiled_game_for(game), EndgameTables(), 1, 1 << 20, seconds=60) as own:
        own.transpositions._entries[8:] = -1  # each of the greatest work
        own._searchers[0]._workspace.net.trusted = 0
        assert own.decide(Claim(Position.start(game).moves()["c2"].key, 1)) < 1
