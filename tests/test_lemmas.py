"""Lemmas against tables and plain search, and false claims that lean on them."""

import random
from functools import cache
from pathlib import Path

import pytest
from tablebase.generators.go import walls
from tablebase.generators.mnk import Mnk

import tablebase
from tablebase.game import registry
from tablebase.game.grid import Grid
from tablebase.game.kernel import Memo, kernel
from tablebase.game.outcome import PLAYERS
from tablebase.game.position import Position
from tablebase.game.search import Heuristics, Lemmas
from tablebase.machine import Workers
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover import strategy
from tablebase.prover.claims import securing, solve
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables
from tablebase.prover.leaf_search import LeafSearch
from tablebase.store.proof import Row, strategies
from tablebase.store.proof_rows import Rows
from tablebase.verify.proof import Checker, Flaw, Root

from .naive import twin
from .test_prover import margin

slow = pytest.mark.slow
EVERY_CELL = (1 << 9) - 1


class Cheating(Mnk):
    """Tic-tac-toe, with hints to play on taken cells. That would win for the first player."""

    kernel_id = "cheating"

    def build_lemmas(self):
        return Lemmas(prune=kernel(lambda own, other: EVERY_CELL))

    def build_heuristics(self):
        @kernel
        def taken_first(board, cell, child, mask, notes):
            return -((board[1] >> cell) & 1)

        return Heuristics(order=taken_first)


@pytest.mark.parametrize("written_out", [20, 10_000], ids=["with leaves", "whole"])
def test_planted_illegal_moves_change_nothing(written_out, cli, library, monkeypatch):
    monkeypatch.setattr(strategy, "WRITTEN_OUT", written_out)
    game = Cheating(Grid(3, 3), 3, misere=False)
    with monkeypatch.context() as patch:
        patch.setitem(registry._games, "tictactoe", game)
        (proved,) = cli("prove", "tictactoe", "--format", "json").json()
        assert cli("verify", proved["dataset"]).code == 0
    assert proved["value"] == "draw"
    rows = tablebase.open(proved["dataset"]).sql("SELECT board, move FROM proof WHERE move NOTNULL")
    assert len(rows) > 0
    for board, move in rows.rows():
        assert move in Position.parse(game, board).moves()


def some_rows(table, count):
    rows = f"FROM positions WHERE NOT terminal ORDER BY hash(key) LIMIT {count}"
    return table.sql(f"SELECT board, value, score {rows}").to_dicts()


@pytest.mark.parametrize(
    "variant",
    [
        *("hex-3x3", "pentominoes-5x3", "go-3x2"),
        *(
            pytest.param(own, marks=slow)
            for own in ("hex-4x4", "pentominoes-5x4", "go-3x3", "go-4x3", "go-5x2", "go-1x5")
        ),
        pytest.param("go-4x4", marks=pytest.mark.huge),
    ],
)
def test_a_lemma_alone_never_contradicts_the_table(variant, solved):
    game = registry.resolve(variant)
    search, settled = LeafSearch(compiled_game_for(game), EndgameTables()), 0
    for row in some_rows(solved(variant), 30_000):
        key = game.notation.parse(row["board"]).key
        can, can_beat = (search.holds(Claim(key, margin(row) + more), 1) for more in (0, 1))
        assert can in (True, None) and can_beat in (False, None), row["board"]
        settled += bool(can and margin(row) > 0)
    assert settled


def row_for(position, player, bound, ply=0, move=None, leaf="search"):
    position = position.canonical()
    leaf = "terminal" if position.is_over else leaf
    return Row(position.board, PLAYERS[position.turn], PLAYERS[player], bound, move, leaf, ply)


def false_proofs(position, value, moves):
    """Each is a stated value and its rows, of which one strategy is false."""
    top = position.game.max_score or 1
    if value < top:
        yield value + 1, [row_for(position, *own) for own in strategies(position, value + 1)]
    if value > -top:
        claims = strategies(position, value - 1)
        yield (
            value - 1,
            [
                row_for(
                    position, player, bound, leaf="search" if player == position.turn else "rest"
                )
                for player, bound in claims
            ],
        )
    for move in [move.move for move in moves if margin(vars(move)) < value][:1]:
        (player, bound), *others = strategies(position, value)
        rows = [row_for(position, player, bound, move=move, leaf=None)]
        rows.append(row_for(position.moves()[move], player, bound, ply=1))
        yield value, rows + [row_for(position, *own) for own in others]


@pytest.mark.parametrize(
    "variant",
    [
        *("hex-3x3", "pentominoes-5x3"),
        *(pytest.param(own, marks=slow) for own in ("hex-4x4", "pentominoes-5x4", "go-3x3")),
    ],
)
def test_no_lemma_passes_a_wide_claim_a_missing_reply_or_a_wrong_move(variant, solved):
    game, table = registry.resolve(variant), solved(variant)
    search, rejected = LeafSearch(compiled_game_for(game), EndgameTables()), 0
    search.leaf_nodes = 100
    for row in some_rows(table, 25):
        position = Position.parse(game, row["board"])
        for value, rows in false_proofs(position, margin(row), table.probe(row["board"]).moves):
            with Workers(1) as workers, pytest.raises(Flaw, match=r"not secure|no search leaf"):
                Checker(Rows.of(rows), search).run([Root(position, value)], workers)
            rejected += 1
    assert rejected > 25


@slow
def test_a_leaf_passes_with_an_empty_cache_though_its_first_move_is_too_hard():
    """The network tries f4 first, and g3 wins in a dozen positions."""
    board = "........./" * 3 + "....O..../....X..../...OXX.../...XO..../...X.O.../.O......."
    game = registry.resolve("hex-9x9")
    position, compiled = Position.parse(game, board), compiled_game_for(game)
    assert LeafSearch(compiled, EndgameTables()).holds(Claim(position.key, 1), 1 << 16) is None
    rows = Rows.of([Row(position.canonical().board, "first", "first", 1, None, "search", 0)])
    with Workers(1) as workers:
        Checker(rows, LeafSearch(compiled, EndgameTables())).run([Root(position, 1)], workers)


def test_a_proof_outlives_a_stronger_lemma(solved):
    """Its writer may have given rows to replies that are now ruled out."""
    game = registry.resolve("hex-3x3")
    search = LeafSearch(compiled_game_for(game), EndgameTables())
    position = Position.start(game).moves()["b2"]
    assert search.tries(position, 1) == []
    replies = {row_for(child, 0, 1, ply=1) for child in position.moves().values()}
    rows = Rows.of([row_for(position, 0, 1, leaf="rest"), *replies])
    with Workers(1) as workers:
        Checker(rows, search).run([Root(position, -1)], workers)
        stray = row_for(Position.start(game), 0, 1)
        with pytest.raises(Flaw, match="no play reaches"):
            Checker(Rows.of([*rows, stray]), search).run([Root(position, -1)], workers)


@slow
@pytest.mark.parametrize("board", [".O../.OO./.O.O", "X.O./.OOO/OX..", ".O.X/OOO./.O.O"])
def test_a_lemma_among_cycles_serves_a_proof_in_any_mirror_image(board, prove, cli, solved):
    row = prove("go-4x3", "--board", board)
    assert row["score"] == solved("go-4x3").probe(board).score
    assert cli("verify", row["dataset"]).code == 0


def test_gos_bounds_are_the_same_for_mirror_images():
    game = registry.resolve("go-4x3")
    bounds = game.build_lemmas().bounds
    keys = [game.notation.parse(board).key for board in (".O.X/OOO./.O.O", "O.O./.OOO/X.O.")]
    assert bounds(keys[0], 0) == bounds(keys[1], 0) != (-12, 12)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("if liberties > 1:", "if liberties > 0:"),
        ("ours = surviving(guards, region ^ theirs ^ guards)", "ours = guards"),
        ("min(worst, best)", "min(worst, max(best, _CLEARED))"),
    ],
    ids=["one liberty", "no captures", "nothing lives"],
)
@slow
def test_the_table_catches_a_fault_planted_in_the_walls(right, wrong, solved):
    source, planted = Path(walls.__file__).read_text(), {"__package__": walls.__package__}
    assert source.count(right) == 1
    exec(source.replace(right, wrong), planted)
    game = registry.resolve("go-4x3")
    wins_all = planted["build_wins_all"](game._rules, Memo(1 << 16))

    def is_misjudged(row):
        own, other, _ = game.codec.unpack(game.notation.parse(row["board"]).key)
        return row["score"] != -12 and "pass" not in row["board"] and wins_all(other, own)

    assert any(map(is_misjudged, some_rows(solved("go-4x3"), 200_000)))


@slow
def test_a_win_that_a_lemma_gives_comes_to_its_end(solved):
    """Whatever the loser does, the winner's moves never lead round a cycle."""
    game = registry.resolve("go-4x3")
    bounds, ended = game.build_lemmas().bounds, set()

    def play_out(searcher, position, path):
        if position.is_over or position.key in ended:
            return
        assert position.key not in path, position.board
        after = position.moves()[securing(searcher, position, 12)[0]]
        for reply in () if after.is_over else after.children().values():
            play_out(searcher, reply, path | {position.key})
        ended.add(position.key)

    starts = (Position.parse(game, row["board"]) for row in some_rows(solved("go-4x3"), 400))
    won = [own for own in starts if bounds(own.key, 0) == (12, 12)]
    with SearchLimits.of(1, "1G", None).search(game, []) as search:
        list(search.each(lambda searcher, own: play_out(searcher, own, set()), won))
    assert len(won) > 20


def test_a_ko_that_no_capture_leaves_is_refused(cli, library):
    cli("prove", "go-4x2", "--board", ".XO./XXXX ko:d2").refused("on every side")


@slow
@pytest.mark.parametrize("size", [8, 11])
def test_a_wide_hex_board_has_the_values_of_a_small_one_within_it(size, solved):
    """X's stones fill the rows below 4x4, and O's the columns beside it, like longer edges."""
    game, rows = registry.resolve(f"hex-{size}x{size}"), some_rows(solved("hex-4x4"), 400)

    def widened(board):
        lines = [line + "O" * (size - 4) for line in board.split("/")]
        spare = size - 4
        corner = ["X" * 4 + "".join("XO"[x > y] for x in range(spare)) for y in range(spare)]
        cells = "".join(lines + corner)
        stones = {
            cell: "XO".index(mark)
            for cell, mark in zip(game.codec.grid.cells(), cells, strict=True)
            if mark != "."
        }
        turn = board.count("X") - board.count("O")
        return Position(game, (turn << game.codec.stage_shift) | game.codec.pack(stones), turn)

    with SearchLimits.of(2, "1G", None).search(game, []) as search:
        values = search.each(solve, [widened(row["board"]) for row in rows])
        assert [value.low for value in values] == list(map(margin, rows))


@slow
@pytest.mark.parametrize("variant", ["pentominoes", "pentominoes-9x8"])
def test_endings_on_large_boards_agree_with_the_twin(variant):
    game, naive, rng = registry.resolve(variant), twin(variant), random.Random(variant)
    moves_of = cache(naive.moves)

    @cache
    def wins(state):
        return any(not wins(child) for child in moves_of(state).values())

    endings = {}
    while len(endings) < 12:
        position, state = Position.start(game), naive.start
        while len(moves := position.moves()) > 160:
            move = rng.choice([move for move in moves if not moves[move].is_over] or list(moves))
            position, state = moves[move], naive.moves(state)[move]
        if not position.is_over:
            endings[position] = wins(state)
    with SearchLimits.of(2, "1G", None).search(game, []) as search:
        assert [value.low > 0 for value in search.each(solve, endings)] == list(endings.values())
