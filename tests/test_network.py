"""A game's network, and the two searches that it guides."""

import importlib.util
import random

import numpy as np
import pytest
from tablebase.generators.go import Go
from tablebase.generators.go.network import network

from tablebase.game import registry
from tablebase.game.grid import Grid
from tablebase.game.position import Position
from tablebase.game.search import UNIT
from tablebase.pipeline.searching import SearchLimits
from tablebase.play.lines import set_up
from tablebase.prover.claims import solve
from tablebase.prover.compiled_game import Claim, CompiledGame
from tablebase.prover.leaf_search import LeafSearch
from tablebase.prover.network import EASIEST, PRECISION, build_costs, layers_of
from tablebase.store.dataset import StoredDataset

from .helpers import ROOT
from .test_lemmas import some_rows
from .test_prover import margin

slow = pytest.mark.slow
GO = registry.resolve("go-5x5")


def costs_of(moves, bound):
    key, found = set_up(GO, None, moves).end.key, [0] * 26
    build_costs(GO.build_heuristics().network)(key, 0, bound, found)
    return dict(zip(GO.notation.names, found, strict=True))


def test_a_mirror_image_gets_the_mirrored_costs():
    costs, mirrored = costs_of(["c3", "b2"], 25), costs_of(["c3", "d2"], 25)
    flip = str.maketrans("abde", "edba")
    assert all(costs[own] == mirrored[own.translate(flip)] for own in costs if own != "pass")
    assert len(set(costs.values())) > 5


def test_the_centre_looks_easiest():
    costs = costs_of([], 25)
    assert min(costs, key=costs.get) == "c3"


@slow
def test_the_kernel_computes_what_the_trainer_fits():
    spec = importlib.util.spec_from_file_location("train", ROOT / "benchmarks/train.py")
    train = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(train)
    trainer = train.Trainer(GO)
    learner = trainer.learner
    weights = trainer.run(3, lambda steps: None)
    shipped = np.loadtxt(trainer.network.weights, np.float32)
    assert weights.shape == shipped.shape
    learner.matrices = [shipped[layer] / 2**PRECISION for layer in learner.layers]
    (eases,) = trainer.rate(trainer.start[None], np.array([25])).moves
    assert list(costs_of([], 25).values()) == pytest.approx(UNIT * (EASIEST - eases), abs=3)


@pytest.mark.parametrize(
    ("variant", "lender", "cause"),
    [("tictactoe", "go-5x5", "a game with cycles"), ("kalah-2x4", "hex-7x7", "proof numbers")],
)
def test_a_network_is_refused_where_its_searches_would_be_unsound(
    monkeypatch, variant, lender, cause
):
    game = registry.resolve(variant)
    monkeypatch.setattr(game, "build_heuristics", registry.resolve(lender).build_heuristics)
    with pytest.raises(TypeError, match=cause):
        CompiledGame(game)


@slow
@pytest.mark.parametrize(("size", "has_table"), [((3, 3), False), ((4, 3), False), ((4, 3), True)])
def test_a_network_of_noise_changes_no_value(size, has_table, solved, tmp_path):
    class Guided(Go):
        kernel_id = f"guided {size}"

        def build_heuristics(self):
            own = network(self._rules)._replace(weights=tmp_path / "noise", sets=(2, 2))
            rng, count = random.Random(0), layers_of(own)[-1].max() + 1
            own.weights.write_text(" ".join(str(rng.randint(-500, 600)) for _ in range(count)))
            return super().build_heuristics()._replace(network=own)

    game = Guided(Grid(*size))
    rows, top = some_rows(solved(game.variant), 150), game.max_score
    positions = [Position.parse(game, row["board"]) for row in rows]
    tables = [StoredDataset.open(solved(game.variant).path)] * has_table
    with SearchLimits.of(2, "1G", None).search(game, tables) as search:
        assert [value.low for value in search.each(solve, positions)] == list(map(margin, rows))
        leaves, shown = LeafSearch(search.compiled, search.endgames), 0
        for position, row in zip(positions, rows, strict=True):
            for bound in (top, 1 - top):
                found = leaves.holds(Claim(position.key, bound), 5000)
                assert found in (None, margin(row) >= bound), row["board"]
                shown += found is not None and abs(margin(row)) == top
    assert shown > 50


@slow
def test_a_whole_board_is_proved_and_a_false_one_is_not(prove, cli):
    row = prove("go-5x5", "--moves", "c3 a1 b3 e5 c2 a5")
    assert row["score"] == 25 and cli("verify", row["dataset"]).code == 0
    alive = Position.parse(GO, ".O.X./OO.X./.O.X./OO.X./.O.X.")
    with SearchLimits.of(1, "1G", None).search(GO, []) as search:
        leaves = LeafSearch(search.compiled, search.endgames)
        assert leaves.holds(Claim(alive.key, 25), 10_000) is not True
