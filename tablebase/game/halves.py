"""Every way to fill half the board of a Placement, listed by material.

A filling's number has one digit for each stack, so numbers rise with keys. Its material is its
count of X's stones and of O's, as one integer.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..array_types import Array, Integers
from .placement import Placement

X_STONE, O_STONE = 32, 1
"""What each adds to a material."""
MATERIALS = X_STONE * X_STONE
SYMMETRY_BITS = 6


class Half(NamedTuple):
    """The entries are fillings in order of material, and then of key. Cells count from 0."""

    stones: Array
    """By side and entry: a bit for each cell that the side holds."""
    numbers: Array
    """By entry."""
    firsts: Integers
    """By material: its first entry."""
    places: Array
    """By number: where the filling is among those of its material. See also `high_half`."""
    steps: Integers
    """By cell: what a stone of X adds to a number. One of O adds twice that."""
    feet: int
    cells: int


def stack_stones(placement: Placement) -> tuple[Array, Array]:
    """X's cells and O's, for each digit. One more than a digit has O's cells under a marker."""
    marked = range(1, placement.stack_states + 1)
    markers = np.array([1 << (bits.bit_length() - 1) for bits in marked], np.int32)
    os = np.array(marked, np.int32) - markers
    return markers - 1 - os, os


def stack_materials(placement: Placement) -> Array:
    """For each digit."""
    xs, os = (np.bitwise_count(stones).astype(np.int16) for stones in stack_stones(placement))
    return np.asarray(X_STONE * xs + O_STONE * os)


def low_materials(plies: Array | int, high_materials: Array) -> Array:
    """What the low half holds at a ply; MATERIALS where the high half has too much already."""
    high_xs, high_os = np.divmod(high_materials, X_STONE)
    xs = (plies + 1) // 2 - high_xs
    os = plies // 2 - high_os
    possible = (xs >= 0) & (xs < X_STONE) & (os >= 0) & (os < X_STONE)
    return np.where(possible, X_STONE * xs + O_STONE * os, MATERIALS)


def _by_number(terms: Iterable[Array], kind: type = np.int32) -> Array:
    """For every filling, the sum of a term for each stack's digit."""
    sums: Array = np.zeros(1, kind)
    for term in terms:
        sums = np.add.outer(term.astype(kind), sums).ravel()
    return sums


def images_of(placement: Placement, image: Sequence[int]) -> Array:
    """By number, the number of each filling's image. `image` says where each stack goes."""
    digits = np.arange(placement.stack_states)
    return _by_number(digits * placement.stack_states**target for target in image)


def _materials(placement: Placement, stacks: int) -> Array:
    return _by_number([stack_materials(placement)] * stacks, np.int16)


def _listed(placement: Placement, stacks: int, materials: Array, numbers: Array) -> Half:
    """The Half that lists some numbers, which rise. `materials` has an entry for every number."""
    own_materials = materials[numbers]
    numbers = numbers[np.argsort(own_materials, kind="stable")]
    counts = np.bincount(own_materials, minlength=MATERIALS + 1)
    firsts = np.concatenate([[0], np.cumsum(counts)])
    places = np.zeros(len(materials), np.int32)
    places[numbers] = np.arange(len(numbers)) - np.repeat(firsts[:-1], counts)

    shifts = [stack * placement.stack_bits for stack in range(stacks)]
    stones = [
        _by_number(cells << shift for shift in shifts).take(numbers, mode="wrap")
        for cells in stack_stones(placement)
    ]
    steps = [
        placement.stack_states**stack << level
        for stack in range(stacks)
        for level in range(placement.stack_bits)
    ]
    feet = sum(1 << shift for shift in shifts)
    cells = feet * ((1 << placement.height) - 1)
    return Half(np.array(stones), numbers, firsts, places, np.array(steps, np.int64), feet, cells)


@lru_cache(2)
def low_half(placement: Placement) -> Half:
    """After a swap, X lacks a stone. So each filling is then listed again, as if it had that stone.

    These copies are numbered after the originals.
    """
    materials = _materials(placement, placement.low_stacks)
    size = len(materials)
    numbers = np.arange(size, dtype=np.int32)
    if placement.swap:
        materials = np.concatenate([materials, materials + X_STONE])
        numbers = np.column_stack([numbers, numbers + size]).ravel()
    return _listed(placement, placement.low_stacks, materials, numbers)


def high_half(placement: Placement, symmetries: Sequence[Sequence[int]]) -> tuple[Half, Integers]:
    """Lists only the least of each filling's images. Also gives the symmetries that fix each entry.

    Every filling has the place of its least image. Below that, in SYMMETRY_BITS, is the symmetry
    that leads there.
    """
    cut = placement.low_stacks
    images = [[target - cut for target in image[cut:]] for image in symmetries]
    materials = _materials(placement, placement.high_stacks)
    least = np.arange(len(materials), dtype=np.int32)
    leading = np.zeros(len(materials), np.int8)
    for symmetry, image in enumerate(images[1:], 1):
        numbers = images_of(placement, image)
        leading[numbers < least] = symmetry
        np.minimum(least, numbers, out=least)

    listed = np.flatnonzero(leading == 0).astype(np.int32)
    half = _listed(placement, placement.high_stacks, materials, listed)
    fixing = np.zeros(len(listed), np.int64)
    for symmetry, image in enumerate(images[1:], 1):
        fixing[images_of(placement, image)[half.numbers] == half.numbers] |= 1 << symmetry
    return half._replace(places=(half.places[least] << SYMMETRY_BITS) | leading), fixing
