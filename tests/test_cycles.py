"""What every game with cycles must pass besides, at sizes where only a sample can be checked."""

import random
from collections import Counter
from functools import cache

import pytest

from tablebase.game import registry

from .helpers import listed_by_twins
from .naive import twin
from .naive.solver import preference

SMALL = [variant for variant in listed_by_twins("VARIANTS") if registry.resolve(variant).cycles]
EVERY = SMALL + [v for v in listed_by_twins("LARGE") if registry.resolve(v).cycles]
QUICK = ["lgame", "morris9-4v3", "draughts-n3", "fanorona-n3", "chess-kpvk"]
SLOW = ["morris6", "teeko", "draughts-4x6", "fanorona-5x3", "maharajah-3x4"]
HUGE = ["chess-kpvkp", "chess-3x3", "teeko-advanced-nocentre"]


@cache
def some_keys(variant):
    """Positions met in random games, from the start or from random ranks."""
    game, rng, keys = registry.resolve(variant), random.Random(variant), {}
    for _ in range(12):
        key = game.start
        while game.endgame:
            stage = rng.choice(sorted(game.stages))
            lead, tail = map(rng.randrange, game.extent(stage))
            key = game.ranking.unrank(game.ranking.page(stage, lead), tail)
            if key >= 0 and game.ranking.legal(key):
                break
        for _ in range(70):
            if key >> game.stage_shift not in game.stages:
                break
            keys[key] = None
            key = rng.choice([*game.moves(key).values()] or [key])
    return rng.sample(list(keys), min(len(keys), 150))


def parents_of(game, key):
    found = [0] * (game.max_predecessors or 4 * game.max_moves)
    return found[: game.ranking.parents(key, found, 0)]


@pytest.mark.parametrize("variant", EVERY)
def test_moves_and_symmetries_agree_with_the_twin(variant):
    game, naive = registry.resolve(variant), twin(variant)
    assert game.variant == variant
    assert game.endgame or game.text(game.start) == naive.text(naive.start)
    for key in some_keys(variant):
        state = naive.parse(game.text(key))
        due = {move: naive.text(child) for move, child in naive.moves(state).items()}
        turn = None if game.from_movers_side else 1 - game.to_move(key)
        assert {move: game.text(child, turn) for move, child in game.moves(key).items()} == due
        images = {naive.text(image) for image in naive.images(state)}
        assert game.kernels.weight(key) == len(images)
        assert game.kernels.canonical(key) == min(map(game.parse_board, images))


@pytest.mark.parametrize("variant", EVERY)
def test_both_sides_views_round_trip(variant):
    game = registry.resolve(variant)
    for key in some_keys(variant):
        stored = game.to_move(key) or 0
        assert game.parse_position(game.text(key)) == (key, stored)
        turned = game.text(key, 1 - stored)
        found, turn = game.parse_position(turned)
        # With equal material, either colouring is in the table.
        assert game.text(found, turn) == turned
        assert found == key or game.to_move(found) == turn
        assert all(map(game.is_move, game.moves(key, 1)))


@pytest.mark.parametrize("variant", EVERY)
def test_rank_and_unrank_are_inverse_and_keep_the_order(variant):
    game, ranked = registry.resolve(variant), []
    for key in sorted(some_keys(variant)):
        stage, (lead, tail) = key >> game.stage_shift, game.ranking.rank(key)
        leads, tails = game.extent(stage)
        assert 0 <= lead < leads and 0 <= tail < tails
        assert game.ranking.unrank(game.ranking.page(stage, lead), tail) == key
        assert game.ranking.legal(key)
        for other in (0, tail // 2, tails - 1):
            back = game.ranking.unrank(game.ranking.page(stage, lead), other)
            assert game.ranking.rank(back) == (lead, other)
        ranked.append((stage, lead, tail))
    assert ranked == sorted(ranked)


@pytest.mark.parametrize("variant", EVERY)
def test_un_moves_mirror_moves(variant):
    game = registry.resolve(variant)
    group = {stage: number for number, stages in enumerate(game.groups()) for stage in stages}

    def group_of(key):
        return group.get(key >> game.stage_shift, -1)

    for key in some_keys(variant)[: 5 if game.max_moves > 90 and game.symmetry_order > 2 else 40]:
        for child, moves in Counter(game.moves(key).values()).items():
            assert group_of(child) <= group_of(key)
            if group_of(child) == group_of(key):
                assert parents_of(game, child).count(key) == moves
        for parent, moves in Counter(parents_of(game, key)).items():
            legal = group_of(parent) == group_of(key) and game.ranking.legal(parent)
            if legal and (children := game.moves(parent)):
                assert list(children.values()).count(key) == moves


@pytest.mark.parametrize("variant", [v for v in EVERY if registry.resolve(v).ranking.leaving])
def test_the_shortcut_for_moves_that_leave_agrees_with_the_moves(variant):
    game = registry.resolve(variant)
    for key in some_keys(variant):
        found, moves = [0] * (game.max_moves + 1), [0] * (game.max_moves + 1)
        end, staying = game.ranking.leaving(key, found, moves, 0)
        group = next(stages for stages in game.groups() if key >> game.stage_shift in stages)
        steps, mask = game.steps(key).values(), (1 << game.effect_bits) - 1
        due = [
            (c, 2 * gain + again) for c, gain, again in steps if c >> game.stage_shift not in group
        ]
        assert sorted((found[i], moves[i] & mask) for i in range(end)) == sorted(due)
        assert staying == len(steps) - len(due)


@pytest.mark.parametrize("variant", EVERY)
def test_a_group_names_its_sources_and_follows_them(variant):
    game = registry.resolve(variant)
    groups, sources = game.groups(), game.sources()
    group = {stage: number for number, stages in enumerate(groups) for stage in stages}
    wave = {s: at for at, numbers in enumerate(game.waves()) for n in numbers for s in groups[n]}
    for key in some_keys(variant):
        own = key >> game.stage_shift
        for stage in {child >> game.stage_shift for child in game.moves(key).values()}:
            if stage in group and group[stage] != group[own]:
                assert stage in sources[group[own]]
                assert wave[stage] < wave[own]


@pytest.mark.parametrize(
    "variant", [*QUICK, *SLOW, *(pytest.param(v, marks=pytest.mark.huge) for v in HUGE)]
)
def test_sampled_rows_follow_from_the_twins_moves(variant, solved, cli):
    table, naive, game = solved(variant), twin(variant), registry.resolve(variant)
    rows = table.sql("FROM positions USING SAMPLE 40 (reservoir, 1)").to_dicts()
    for row in rows:
        state, result = naive.parse(row["board"]), table.probe(row["board"])
        assert row["weight"] == len(naive.images(state))
        assert (row["value"], row["depth"]) == (result.value, result.depth)
        gets = {move.move: (move.value, move.depth) for move in result.moves}
        assert set(gets) == set(naive.moves(state))
        assert row["moves"] == len(gets)
        assert row["good_moves"] == sum(value == row["value"] for value, _ in gets.values())
        best = max(gets.values(), key=preference, default=(naive.result(state), 0))
        assert (row["value"], row["depth"]) == best == gets.get(row["best_move"], best)
        if row["pass_value"]:
            assert table.probe(naive.text(naive.passed(state))).value == row["pass_value"]
        for ply, move in enumerate(result.line):
            state = naive.moves(state)[
                game.turned_move(move) if ply % 2 and game.from_movers_side else move
            ]
        assert row["depth"] is None or (len(result.line), naive.result(state)) == (
            row["depth"],
            "draw" if row["value"] == "draw" else "loss",
        )
    assert cli("verify", table.path).code == 0
