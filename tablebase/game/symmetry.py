"""Symmetries of keys, and other kernels that are built from a description of where bits go."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from .kernel import ConstArray, count_bits, kernel, lowest_bit
from .logic import Board

BitMap = Mapping[int, int]
"""Source bit to target bit. Bits that it leaves out are dropped."""


class Symmetry(NamedTuple):
    """Kernels over keys. A class is a position and all its images."""

    canonical: Callable[[int], int]
    """The key that stands for this one's class. Without cycles, symmetries must fix the start."""

    weight: Callable[[int], int]
    """How many positions are in this one's class."""

    next_image: Callable[[int], int]
    """Another position of this one's class. `weight` steps visit them all, and come round."""


@kernel
def _same(key: int) -> int:
    return key


@kernel
def _one(key: int) -> int:
    return 1


NO_SYMMETRIES = Symmetry(_same, _one, _same)

_LARGEST_WRITTEN_GROUP = 16


def symmetry_of(group: Sequence[BitMap]) -> Symmetry:
    """From a whole group, the identity included. Each must map the stage's bits too."""
    if len(group) > _LARGEST_WRITTEN_GROUP:
        return _by_table(group)
    return Symmetry(_least_image(group), _image_count(group), _image_cycle(group))


def _expression(bits: BitMap) -> str:
    """Bits that travel the same distance share one mask and one shift."""
    masks: dict[int, int] = defaultdict(int)
    for source, target in bits.items():
        masks[target - source] |= 1 << source
    terms = [
        f"(key & {mask}) {'<<' if distance >= 0 else '>>'} {abs(distance)}"
        for distance, mask in masks.items()
    ]
    return f"({' | '.join(terms)})"


def _kernel_of(expression: str, arguments: str = "key") -> Callable[..., int]:
    # Straight-line code lets the compiler process eight keys at once; a loop over masks does not.
    function: Callable[..., int] = eval(f"lambda {arguments}: {expression}", {"__name__": __name__})
    return kernel(function)


def shuffle(bits: BitMap) -> Callable[[int], int]:
    """A kernel that moves each bit to its target."""
    return _kernel_of(_expression(bits))


def _least_image(symmetries: Iterable[BitMap]) -> Callable[[int], int]:
    """A kernel that gives the least of a key's images under a whole group of symmetries."""
    return _kernel_of(f"min(key, {', '.join(map(_expression, symmetries))})")


def _image_cycle(symmetries: Sequence[BitMap]) -> Callable[[int], int]:
    """A kernel that gives the least image above a key, or from the top the least of all."""
    images = list(map(_expression, symmetries))
    top = _kernel_of(f"max(key, {', '.join(images)})")
    above = ", ".join(f"{image} if {image} > key else top" for image in images)
    next_up = _kernel_of(f"min(top, {above})", "key, top")
    least = _least_image(symmetries)

    @kernel
    def next_image(key: int) -> int:
        return least(key) if top(key) == key else next_up(key, top(key))

    return next_image


def _image_count(symmetries: Iterable[BitMap]) -> Callable[[int], int]:
    """A kernel that counts a key's distinct images: the group's order over those that fix it."""
    fixes = [f"int({_expression(bits)} == key)" for bits in symmetries]
    count = _kernel_of(" + ".join(fixes))
    order = len(fixes)

    @kernel
    def weight(key: int) -> int:
        fixed = count(key)
        return order if fixed == 1 else order // fixed

    return weight


def _by_table(symmetries: Sequence[BitMap]) -> Symmetry:
    """For a group too large to write out."""
    width = max(symmetries[0]) + 1
    order = len(symmetries)
    targets = ConstArray(bits.get(bit, bit) for bits in symmetries for bit in range(width))

    @kernel
    def image(key: int, number: int) -> int:
        found = 0
        while key:
            found |= 1 << targets[number * width + lowest_bit(key)]
            key &= key - 1
        return found

    return over_group(image, order)


def over_group(image: Callable[[int, int], int], order: int) -> Symmetry:
    """From a kernel that gives a key's image under each numbered symmetry."""

    @kernel
    def least(key: int) -> int:
        found = key
        for number in range(order):
            found = min(found, image(key, number))
        return found

    @kernel
    def weight(key: int) -> int:
        fixed = 0
        for number in range(order):
            fixed += image(key, number) == key
        return order // fixed

    @kernel
    def next_image(key: int) -> int:
        above = key
        for number in range(order):
            other = image(key, number)
            if other > key and (above == key or other < above):
                above = other
        return least(key) if above == key else above

    return Symmetry(least, weight, next_image)


def least_pair(images: Sequence[Sequence[int]], max_stones: int) -> Callable[[int, int], Board]:
    """The least image of two bitboards with few stones, from where symmetries send cells."""
    cells, order = len(images[0]), len(images)
    targets = ConstArray(cell for image in images for cell in image)

    @kernel
    def image(stones: int, number: int) -> int:
        found = 0
        while stones:
            found |= 1 << targets[number * cells + lowest_bit(stones)]
            stones &= stones - 1
        return found

    @kernel
    def least(own: int, other: int) -> Board:
        if count_bits(own | other) > max_stones:
            return own, other
        first, second = own, other
        for number in range(order):
            ours = image(own, number)
            if ours <= first:
                theirs = image(other, number)
                if ours < first or theirs < second:
                    first, second = ours, theirs
        return first, second

    return least
