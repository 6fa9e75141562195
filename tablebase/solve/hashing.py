"""Hashes that stand in for random numbers, so that no result depends on threads or on order."""

import hashlib
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from ..array_types import Array, Integers, Probabilities
from ..game.kernel import kernel
from ..jit.compiled import Compiled
from .budget import pieces

_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def scramble(bits: Any) -> Any:
    """SplitMix64's output function, over 64 unsigned bits."""
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@Compiled
def _draw(numbers: Integers, salt: int, draws: Probabilities) -> None:
    for i in range(len(numbers)):
        bits = scramble(scramble(np.uint64(numbers[i]) * _GOLDEN) + np.uint64(salt))
        draws[i] = np.int64(bits >> np.uint64(11)) * 2.0**-53


def uniform(numbers: Integers, *seeds: int | str) -> Array:
    """A draw from 0 up to 1 for each number, always the same under the same seeds."""
    digest = hashlib.sha256(repr(seeds).encode()).digest()
    draws = np.empty(len(numbers))
    _draw(numbers, int.from_bytes(digest[:8], "little", signed=True), draws)
    return draws


def threshold(total: int, wanted: int, *seeds: int | str) -> float:
    """The draw that exactly `wanted` of the first `total` numbers fall below, in little memory."""
    if wanted >= total:
        return 1.0

    def draws() -> Iterator[Array]:
        spans = pieces(range(total), 1 << 18)
        return (uniform(np.arange(span.start, span.stop), *seeds) for span in spans)

    # A sample's size rarely strays by more than a few times its root.
    for spread in count(6, 6):
        low, high = ((wanted + sign * spread * (wanted**0.5 + 1)) / total for sign in (-1, 1))
        below, near = 0, []
        for part in draws():
            below += int(np.count_nonzero(part < low))
            near.append(part[(low <= part) & (part < high)])
        if 0 <= wanted - below < sum(map(len, near)):
            break
    return float(np.sort(np.concatenate(near))[wanted - below])
