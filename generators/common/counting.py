"""Formulas that tell a table's size without solving it."""

from collections.abc import Sequence


def by_total(groups: Sequence[tuple[int, int]]) -> list[int]:
    """For each total, the ways to pick from every `(count, most)` that many numbers up to `most`.

    Order within a group does not count. These are the coefficients of a product of Gaussian
    binomials, each a product of terms (1 - q^(most + i)) / (1 - q^i).
    """
    last = sum(count * most for count, most in groups)
    ways = [1] + [0] * last
    for count, most in map(sorted, groups):
        for i in range(1, count + 1):
            for total in range(last, most + i - 1, -1):
                ways[total] -= ways[total - most - i]
            for total in range(i, last + 1):
                ways[total] += ways[total - i]
    return ways
