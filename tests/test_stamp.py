"""Compiled code is cached under a stamp, which must change with every file behind it."""

import inspect

import pytest

from tablebase.game import kernel, registry
from tablebase.jit import compiled, stamp


def modules_behind(functions):
    """Of every kernel that these can call."""
    seen, waiting = set(), list(functions)
    while waiting:
        function = waiting.pop()
        if inspect.isfunction(function) and function in kernel.KERNELS and function not in seen:
            seen.add(function)
            waiting += compiled._references(function)
    return {function.__module__ for function in seen}


@pytest.mark.parametrize("family", registry.families().values(), ids=registry.families())
def test_the_stamp_covers_every_kernel_of_a_game(family):
    game = registry.resolve(family.example)
    kernels = [
        *game.key_logic,
        *game.codec.symmetry,
        *game.build_lemmas(),
        *game.build_heuristics(),
        *(game.index.ranking if game.index else ()),
        game.notation.write,
    ]
    behind = modules_behind(kernels)
    assert behind
    assert behind <= stamp.imported_by([type(game).__module__])


def test_an_edit_to_a_module_that_is_only_called_changes_the_stamp(monkeypatch):
    kalah, source_of = type(registry.resolve("kalah-2x4")).__module__, stamp._source_of
    before = stamp.stamp_of([kalah])

    def edited(module):
        return source_of(module) + ("#" if module.endswith(".seeds") else "")

    monkeypatch.setattr(stamp, "_source_of", edited)
    assert stamp.stamp_of([kalah]) != before
