"""Symmetries of keys, and other kernels that are built from a description of where bits go."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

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
    if not (images := _images(group)):
        return NO_SYMMETRIES
    return Symmetry(_least_image(images), _image_count(images), _image_cycle(images))


def _masks(bits: BitMap) -> dict[int, int]:
    """Bits that travel the same distance share one mask and one shift."""
    masks: dict[int, int] = defaultdict(int)
    for source, target in bits.items():
        masks[target - source] |= 1 << source
    return masks


def _expression(bits: BitMap, name: str = "key") -> str:
    terms = [
        f"({name} & {mask}) {'<<' if distance >= 0 else '>>'} {abs(distance)}"
        for distance, mask in _masks(bits).items()
    ]
    return f"({' | '.join(terms)})"


def _images(group: Sequence[BitMap]) -> dict[str, str]:
    """A name and an expression for each image but the key itself.

    Each applies the cheapest symmetry that it can to an earlier image.
    """
    sources = tuple(group[0])
    # On a narrow board, two symmetries may be the same map.
    due = {tuple(bits[source] for source in sources) for bits in group} - {sources}
    steps = sorted(group, key=lambda bits: len(_masks(bits)))
    names = {sources: "key"}
    images: dict[str, str] = {}
    while due:
        step, earlier, targets = next(
            (step, earlier, targets)
            for step, earlier in product(steps, names)
            if (targets := tuple(map(step.__getitem__, earlier))) in due
        )
        due.remove(targets)
        names[targets] = f"image{len(images)}"
        images[names[targets]] = _expression(step, names[earlier])
    return images


def _kernel_of(result: str, images: Mapping[str, str]) -> Callable[[int], int]:
    # Straight-line code lets the compiler process eight keys at once; a loop over masks does not.
    body = [*(f"{name} = {image}" for name, image in images.items()), f"return {result}"]
    scope: dict[str, Any] = {"__name__": __name__}
    exec("\n    ".join(["def function(key):", *body]), scope)
    function: Callable[[int], int] = scope.pop("function")
    function.__qualname__ = "<written>"
    return kernel(function)


def shuffle(bits: BitMap) -> Callable[[int], int]:
    """A kernel that moves each bit to its target."""
    return _kernel_of(_expression(bits), {})


def _least_image(images: Mapping[str, str]) -> Callable[[int], int]:
    return _kernel_of(f"min(key, {', '.join(images)})", images)


def _image_cycle(images: Mapping[str, str]) -> Callable[[int], int]:
    """A kernel that gives the least image above a key, or from the top the least of all."""
    every = ", ".join(images)
    above = ", ".join(f"{image} if {image} > key else top" for image in images)
    result = f"min(key, {every}) if top == key else min(top, {above})"
    return _kernel_of(result, {**images, "top": f"max(key, {every})"})


def _image_count(images: Mapping[str, str]) -> Callable[[int], int]:
    """A kernel that counts a key's distinct images: the group's order over those that fix it."""
    count = _kernel_of(" + ".join(["1", *(f"int({image} == key)" for image in images)]), images)
    order = len(images) + 1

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


def build_image(images: Sequence[Sequence[int]]) -> Callable[[int, int], int]:
    """A kernel `(bitboard, number)`, from where each symmetry sends each cell."""
    cells = len(images[0])
    targets = ConstArray(cell for image in images for cell in image)

    @kernel
    def image(stones: int, number: int) -> int:
        found = 0
        while stones:
            found |= 1 << targets[number * cells + lowest_bit(stones)]
            stones &= stones - 1
        return found

    return image


def build_least(images: Sequence[Sequence[int]]) -> Callable[[int, int], tuple[int, int, int]]:
    """A kernel that gives the least image of two bitboards, and the symmetry that undoes it."""
    image, order = build_image(images), len(images)
    numbers = {tuple(own): number for number, own in enumerate(images)}
    inverses = ConstArray(
        numbers[tuple(sorted(range(len(own)), key=own.__getitem__))] for own in images
    )

    @kernel
    def least(own: int, other: int) -> tuple[int, int, int]:
        first, second, back = image(own, 0), image(other, 0), inverses[0]
        for number in range(1, order):
            ours = image(own, number)
            if ours <= first:
                theirs = image(other, number)
                if ours < first or theirs < second:
                    first, second, back = ours, theirs, inverses[number]
        return first, second, back

    return least


def least_pair(images: Sequence[Sequence[int]], max_stones: int) -> Callable[[int, int], Board]:
    """The least image of two bitboards with few stones, from where symmetries send cells."""
    least_of = build_least(images)

    @kernel
    def least(own: int, other: int) -> Board:
        if count_bits(own | other) > max_stones:
            return own, other
        first, second, _ = least_of(own, other)
        return first, second

    return least
