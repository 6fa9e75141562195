"""The prover against the tables, and its proofs against their checker, on every game."""

import random
from itertools import product

import pytest

from tablebase.game import registry
from tablebase.game.outcome import VALUES
from tablebase.game.position import Position
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover import strategy
from tablebase.prover.claims import narrowing, securing
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables
from tablebase.prover.leaf_search import LeafSearch
from tablebase.prover.search_rules import Method

from .helpers import listed_by_twins

slow = pytest.mark.slow
# One for each kind of logic and each method.
QUICK = [
    *("connect4-5x4", "tictactoe", "hex-3x3", "kalah-2x4"),
    *("pentominoes-5x3", "quarto-2x2", "nim-3-4-5", "chopsticks", "awari-n2"),
]
LARGER = [
    *(
        "connect4-4x5",
        "connect4-5x5",
        "connect4-6x4",
        "connect4-4x4-k3",
        "mnk-4x4-k3",
        "mnk-4x4-k4",
    ),
    *(
        "mnk-5x3-k3",
        "hex-4x4",
        "hex-4x3",
        "hex-3x4",
        "hex-4x4-swap",
        "kalah-4x3",
        "kalah-3x4-noempty",
    ),
    *("pentominoes-5x4", "quarto-3x3", "renju-7x2", "go-3x3", "lgame", "chess-kpvk", "draughts-n3"),
    *("fanorona-5x3", "maharajah-3x4", "chomp-8x9", "morris9-3v3"),
]
EVERY = [
    pytest.param(variant, marks=() if variant in QUICK else slow)
    for variant in dict.fromkeys([*QUICK, *listed_by_twins("VARIANTS"), *LARGER])
]


def margin(row):
    return VALUES.index(row["value"]) - 1 if row["score"] is None else row["score"]


def methods_for(compiled):
    """The game's own, and any other that can search it."""
    game = compiled.game
    if compiled.heuristics.lookahead or game.max_score or game.extra_turns or game.index:
        return [compiled.method]
    if game.variant in QUICK:
        return list(Method)
    return [Method.ALPHA_BETA, Method.PROOF_NUMBERS]


def sample(table, count):
    """Some rows from all over, and some from each early slice, where a search has most to do."""
    rows = f"FROM positions WHERE NOT terminal ORDER BY hash(key) LIMIT {count}"
    early = (
        "FROM positions WHERE NOT terminal AND ply < 12 "
        "QUALIFY row_number() OVER (PARTITION BY ply ORDER BY hash(key)) <= 2"
    )
    return table.sql(f"({rows}) UNION ({early}) ORDER BY key").to_dicts()


@pytest.mark.parametrize("variant", EVERY)
def test_the_prover_agrees_with_the_table(variant, solved, monkeypatch):
    game, table = registry.resolve(variant), solved(variant)
    compiled = compiled_game_for(game)
    rows = sample(table, 12 if game.index and variant in LARGER else 400)

    def solve(searcher, row):
        position = Position.parse(game, row["board"])
        *_, bounds = narrowing(position, searcher.test)
        return bounds, securing(searcher, position, bounds.low)

    for method in methods_for(compiled):
        monkeypatch.setattr(compiled, "method", method)
        with SearchLimits.of(2, "1G", "10m").search(game, []) as search:
            results = list(search.each(solve, rows))
        for row, (bounds, _) in zip(rows, results, strict=True):
            assert bounds[:2] == (margin(row), margin(row)), (method, row["board"])
        for row, (_, moves) in random.Random(0).sample(
            [*zip(rows, results, strict=True)], min(len(rows), 8)
        ):
            keeping = table.probe(row["board"]).moves
            assert set(moves) <= {m.move for m in keeping if margin(vars(m)) == margin(row)}


@pytest.mark.parametrize("variant", EVERY)
def test_the_leaf_search_agrees_with_the_table(variant, solved):
    """It may give up, and with cycles it often does, since it knows nothing of repetition."""
    game, table = registry.resolve(variant), solved(variant)
    search = LeafSearch(compiled_game_for(game), EndgameTables())
    rows, settled = sample(table, 12 if game.index and variant in LARGER else 400), 0
    for row in rows:
        key = game.notation.parse(row["board"]).key
        can, can_beat = (search.holds(Claim(key, margin(row) + more), 1 << 16) for more in (0, 1))
        assert can in (True, None) and can_beat in (False, None), row["board"]
        settled += (can is not None) + (can_beat is not None)
    assert settled >= (1 if game.index else 1.5 * len(rows))


@pytest.mark.parametrize("variant", EVERY)
def test_an_expected_answer_cannot_change_a_leafs_value(variant, solved):
    """The small limits leave some moves unsettled, and the cache must not call those refuted."""
    game, rows = registry.resolve(variant), sample(solved(variant), 40)
    search = LeafSearch(compiled_game_for(game), EndgameTables())
    for limit, row, more, expected in product((8, 64, 1024), rows, (0, 1), (True, False)):
        claim = Claim(game.notation.parse(row["board"]).key, margin(row) + more)
        assert search.holds(claim, limit, expected) in (not more, None), row["board"]


@pytest.mark.parametrize("variant", [v for v in EVERY if v.values[0] not in LARGER])
def test_a_proof_has_the_tables_value_and_passes_its_check(
    variant, solved, cli, library, monkeypatch
):
    monkeypatch.setattr(strategy, "WRITTEN_OUT", 500)
    game, table = registry.resolve(variant), solved(variant)
    boards = [row["board"] for row in sample(table, 2)[-2:]]
    for board in boards if game.endgame else [None, *boards]:
        flags = [] if board is None else [f"--board={board}"]
        (row,) = cli("prove", variant, *flags, "--format", "json").json()
        due = table.probe(board)
        assert (row["value"], row["score"]) == (due.value, due.score)
        (checked,) = cli("verify", row["dataset"], "--format", "json").json()
        assert checked["classes"] > 0


@pytest.mark.parametrize("variant", ["connect4-5x4", "hex-3x3", "mnk-4x4-k4", "reversi-4x4"])
@pytest.mark.parametrize("threads", [2, 5])
def test_threads_that_share_a_claim_agree_with_the_table(variant, threads, solved, monkeypatch):
    game, table = registry.resolve(variant), solved(variant)
    compiled, rows = compiled_game_for(game), sample(table, 1)
    monkeypatch.setattr(compiled, "heuristics", compiled.heuristics._replace(leaf_nodes=0))
    for method in methods_for(compiled)[:2]:
        monkeypatch.setattr(compiled, "method", method)
        for row in rows:
            with SearchLimits(threads, 10**7, None).search(game, []) as search:
                *_, bounds = narrowing(Position.parse(game, row["board"]), search.decide)
            assert bounds[:2] == (margin(row), margin(row))


@slow
def test_gains_that_swap_the_attacker_back_and_forth(solved):
    """A search within a search must not take the outer one's assumptions for facts."""
    game, table = registry.resolve("awari-n8"), solved("awari-n8")
    rows = table.sql("FROM positions WHERE slice = '03' AND NOT terminal").to_dicts()
    first = ["2,0,0,0,1,1/0,2,0,0,0,2", "0,1,0,1,0,0/0,1,0,0,1,4"]
    rows = [vars(table.probe(board)) for board in first] + sample(table, 30) + rows

    def solve(searcher, row):
        *_, bounds = narrowing(Position.parse(game, row["board"]), searcher.test)
        return bounds.low

    with SearchLimits.of(1, "1G", "10m").search(game, []) as search:
        assert list(search.each(solve, rows)) == [row["score"] for row in rows]


@slow
@pytest.mark.xdist_group("go-3x3")
def test_a_search_ends_where_one_position_has_facts_about_many_bounds(solved):
    """Which facts meet depends on the threads, so it takes many rounds to be sure."""
    game = registry.resolve("go-3x3")
    rows = sample(solved("go-3x3"), 12)

    def solve(searcher, row):
        *_, bounds = narrowing(Position.parse(game, row["board"]), searcher.test)
        return bounds.low

    for _ in range(30):
        with SearchLimits.of(2, "1G", "2m").search(game, []) as search:
            assert list(search.each(solve, rows)) == [row["score"] for row in rows]
