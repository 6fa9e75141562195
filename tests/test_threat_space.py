"""Wins in threat space and their zones, against tables and against a search without them."""

import random
from pathlib import Path

import pytest
from tablebase.generators.common import line_counts, line_fouls, line_threats
from tablebase.generators.common.renju_fouls import build_fouls
from tablebase.generators.mnk import Mnk
from tablebase.generators.renju import Renju

from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables

from .test_naive_proved import renju_state, twin

slow = pytest.mark.slow


def planted(module, *changes):
    """The names of a module in which pieces of source are replaced."""
    source, names = Path(module.__file__).read_text(), {"__package__": module.__package__}
    for right, wrong in changes:
        assert source.count(right) == 1
        source = source.replace(right, wrong)
    exec(source, names)
    return names


def zone_kernel(game, length, threats=None, fouls=None):
    """In plain Python, so that a fault can be planted."""
    grid = game.codec.grid
    lines, own_fouls = grid.lines(length), build_fouls(grid) if isinstance(game, Renju) else None
    limits = (fouls or vars(line_fouls))["limits_of"](own_fouls)
    needs = line_counts.build_needs(lines, (1 << grid.area) - 1)
    zone = (threats or vars(line_threats))["build_zone"](lines, grid.area, needs, limits.safe)
    return lambda own, other, moves: zone(own, other, limits.given(own, other, moves), 100)[0]


def claimed_wins(game, zone, positions):
    """Positions whose mover must win, if the lemmas are right."""
    for position in positions:
        own, other, _, _ = game.codec.decode(position.key)
        if zone(own, other, True):
            yield position
        elif relevant := zone(other, own, False):
            for child in position.children().values():
                stone = game.codec.decode(child.key)[1] ^ own
                if not stone & relevant:
                    yield child


def random_positions(game, count, stones, cells=None):
    rng = random.Random(game.variant)
    while count:
        position = Position.start(game)
        for move in rng.sample(cells or game.notation.names, rng.choice(stones)):
            position = position.moves().get(move, position)
        if not position.is_over:
            count -= 1
            yield position


@pytest.mark.parametrize(
    ("variant", "length", "rows"),
    [
        ("mnk-4x3-k3", 3, "ply < 7"),
        pytest.param("mnk-4x4-k3", 3, "ply < 7", marks=slow),
        pytest.param("mnk-5x4-k4", 4, "ply < 12 AND hash(board) % 5000 = 0", marks=slow),
    ],
)
def test_they_agree_with_a_whole_table(variant, length, rows, solved):
    game, table = registry.resolve(variant), solved(variant)
    boards = table.sql(f"SELECT board FROM positions WHERE NOT terminal AND {rows}")["board"]
    positions = (Position.parse(game, board) for board in boards)
    won = [own.board for own in claimed_wins(game, zone_kernel(game, length), positions)]
    assert len(won) > 1000 and set(table.lookup(won)["value"]) == {"win"}


def refuted(game, positions, limit):
    """How many a search with no threat space shows not to be wins, and how many to be."""

    class Plain(type(game)):
        kernel_id, threat_effort = f"{game.variant} plain", 0

    plain = Plain(game.codec.grid, *((game._length, False) if isinstance(game, Mnk) else ()))
    with SearchLimits.of(None, "2G", None).search(plain, []) as search:
        claims = (Claim(own.key, 1) for own in positions if not own.is_over)
        found = list(search.each(lambda searcher, claim: searcher.test(claim, limit), claims))
    return sum(own is not None and own < 1 for own in found), found.count(1)


FAULTS = {
    "none": ("_FAILED = 1024", "_FAILED = 1024"),
    "no counter-threats": (" | needs(found[LOSER], own)[1]", ""),
    "answers that make a threat later": ("needs(found[LOSER], own)[1]", "needs(other, own)[1]"),
    "no lines that lack three": ("answers | openings(found[LOSER], own)[0]", "answers"),
    "one answer": ("answers ^= given", "answers = 0"),
}


@slow
@pytest.mark.parametrize("fault", FAULTS)
def test_lines_of_four_agree_with_a_search_unless_a_fault_is_planted(fault):
    game = registry.resolve("mnk-5x5-k4")
    zone = zone_kernel(game, 4, threats=planted(line_threats, FAULTS[fault]))
    positions = random_positions(game, 2500, range(4, 12))
    false, true = refuted(game, claimed_wins(game, zone, positions), 10**7)
    assert true > 1000 and bool(false) == (fault != "none")


FAULTS_IN_FOULS = {
    "no fouls": ("surely_fair(own, end[GIVEN], cells)", "cells"),
    "the other side's fouls": ("!= is_mover", "== is_mover"),
}


@slow
def test_a_small_renju_agrees_with_a_search():
    game = registry.resolve("renju-7x7")
    positions = crowded_in_the_middle(game, 300, range(20, 32), spread=10)
    false, true = refuted(game, claimed_wins(game, zone_kernel(game, 5), positions), 10**4)
    assert true > 500 and not false


@slow
@pytest.mark.parametrize("fault", FAULTS_IN_FOULS)
def test_a_fault_in_renjus_fouls_claims_wins_that_a_search_refutes(fault):
    game, claimed = registry.resolve("renju-7x7"), []
    right = zone_kernel(game, 5)
    wrong = zone_kernel(game, 5, fouls=planted(line_fouls, FAULTS_IN_FOULS[fault]))
    for position in crowded_in_the_middle(game, 400, range(24, 32, 2), spread=10):
        own, other, _, _ = game.codec.decode(position.key)
        if wrong(own, other, True) and not right(own, other, True):
            claimed.append(position)
    assert refuted(game, claimed, 10**4)[0]


def crowded_in_the_middle(game, count, stones, spread):
    """By X, while O keeps more to the rim. So X has many fouls. Neither side has a four."""
    rng, cells, middle = random.Random(0), game.codec.grid.cells(), game.codec.grid.width // 2
    needs = line_counts.build_needs(game.codec.grid.lines(5), (1 << len(cells)) - 1)

    def remoteness(cell):
        return max(abs(own - middle) for own in cell) + spread * rng.random()

    while count:
        order, plies = sorted(cells, key=remoteness), rng.choice(stones)
        sides = dict.fromkeys(order[: (plies + 1) // 2], 0) | dict.fromkeys(
            order[-(plies // 2) :], 1
        )
        key = (plies << game.codec.stage_shift) | game.codec.pack(sides)
        own, other, _, _ = game.codec.decode(key)
        if not (needs(own, other)[0] or needs(other, own)[0] or has_line(game, own, other)):
            count -= 1
            yield Position(game, key, plies % 2)


def has_line(game, *sides):
    masks = [sum(1 << cell for cell in line) for line in game.codec.grid.lines(5)]
    return any(stones & mask == mask for stones in sides for mask in masks)


def test_a_safe_move_stays_fair_whatever_the_second_player_adds():
    """The naive rules judge. Some moves that are fair at first do not stay so."""
    game, naive, rng = registry.resolve("renju"), twin("renju"), random.Random(0)
    fair, safe = build_fouls(game.codec.grid)
    names, unsafe = game.notation.names, 0
    for position in crowded_in_the_middle(game, 30, range(20, 40, 2), spread=3):
        xs, os, _, _ = game.codec.decode(position.key)
        empty = (1 << 225) - 1 - xs - os
        kept = safe(xs, os, empty)
        unsafe += kept != fair(xs, os, empty)
        os |= sum(1 << at for at in range(225) if rng.random() < 0.1) & empty
        sides = (" ".join(names[at] for at in range(225) if own >> at & 1) for own in (xs, os))
        forbidden = naive.forbidden(renju_state(*sides))
        assert not any(kept >> names.index(cell) & 1 for cell in forbidden)
    assert unsafe


@pytest.mark.parametrize("variant", ["gomoku", "renju"])
@pytest.mark.parametrize(
    "count", [pytest.param(150, marks=slow), pytest.param(10_000, marks=pytest.mark.huge)]
)
def test_the_full_board_agrees_with_a_search_without_them(variant, count):
    """Each position is a win, or gives a reply outside its zone."""
    game = registry.resolve(variant)
    compiled, tables, rng = compiled_game_for(game), EndgameTables(), random.Random(0)
    middle = [f"{column}{row}" for column in "efghijk" for row in range(5, 12)]

    def claims():
        for position in random_positions(game, count, range(6, 20), middle):
            low, kept = compiled.moves_of(position.key, 1, tables.address)
            near = [position.moves().get(cell) for cell in middle] if low < 1 else []
            boards = {compiled.rules.board_of(own.key)[:2]: own for own in near if own}
            ruled_out = [own for board, own in boards.items() if board not in kept]
            yield from [position] if low == 1 else rng.sample(ruled_out, min(len(ruled_out), 1))

    false, true = refuted(game, claims(), 200_000)
    assert not false and true > count // 2
