"""A user's game as arrays: checked, numbered in the order of its texts, and cut into stages."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..array_types import Array
from ..machine import Workers
from .caller import Caller, brief
from .graph import SHIFT, Facts, Graph
from .listing import LONGEST_GAME, Listing, as_arrow
from .rules import overrides

_TASK_VISITS = 16


class _Found(NamedTuple):
    """Numbered as in the Listing."""

    outcomes: Array
    scores: Array
    counts: Array
    starts: Array
    children: Array
    plies: Array
    texts: pa.Array

    def edges_of(self, positions: Array) -> Array:
        counts = self.counts[positions]
        firsts = self.starts[positions] - (np.cumsum(counts) - counts)
        edges: Array = np.repeat(firsts, counts) + np.arange(counts.sum())
        return edges


def tabulate(listing: Listing, caller: Caller, is_cut_short: bool, threads: int | None) -> Graph:
    counts = listing.column("counts")
    half_points = listing.column("half_points")
    has_halves = bool((half_points & 1).any())
    found = _Found(
        outcomes=listing.column("outcomes"),
        scores=half_points if has_halves else half_points // 2,
        counts=counts,
        starts=np.append(0, np.cumsum(counts)),
        children=np.concatenate(listing.children),
        plies=np.repeat(
            np.arange(len(listing.layers) - 1, dtype=np.int16), np.diff(listing.layers)
        ),
        texts=listing.texts(),
    )
    # By text, so that keys do not depend on the order in which the rules list their moves.
    order, texts = _sorted_texts(caller, listing, found.texts)
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order))
    images = listing.relatives[: len(caller.symmetries)]
    (passes,) = listing.relatives[len(images) :] or [np.full(len(order), -1, np.int32)]
    movers = listing.column("players") if overrides(caller.rules, "player") else None
    for image in images:
        _check_symmetry(caller, found, movers, image)
    stages, cycles, coloured = _stages(caller, found, movers, is_cut_short)
    keys = (stages.astype(np.int64) << SHIFT) | number
    longest = 0 if cycles else (stages[found.children] - np.repeat(stages, counts)).max(initial=1)
    names = listing.names()
    _, name_offsets, name_bytes = names.buffers()
    arrays = {
        "keys": keys[order],
        "outcomes": found.outcomes[order],
        "scores": found.scores[order],
        "classes": _classes([number[image[order]] for image in images], len(order)),
        "passes": np.where(passes < 0, -1, keys[passes])[order],
        "starts": found.starts[:-1][order],
        "counts": counts[order],
        "children": keys[found.children],
        "text_offsets": np.frombuffer(texts.buffers()[1], np.int64, len(order) + 1),
        "text_bytes": np.frombuffer(texts.buffers()[2], np.uint8),
        "name_lines": (np.cumsum(counts > 0) - 1)[order],
        "name_offsets": np.frombuffer(name_offsets, np.int64, len(names) + 1),
        "name_bytes": np.frombuffer(name_bytes or b"", np.uint8),
    }
    moves = _sums(_scrambled(number)[found.children], found)[order]
    marks = (
        *(arrays[name] for name in ("keys", "outcomes", "scores", "classes", "text_offsets")),
        moves,
    )
    digest = _digest([*marks, arrays["text_bytes"][: arrays["text_offsets"][-1]]])
    top = np.abs(found.scores).max() if caller.has_scores else -1
    named_moves = _named_moves(listing, found, number, threads)[order]
    facts = Facts(
        start=keys[0],
        cycles=cycles,
        keeps_turn=coloured,
        max_step=longest,
        graph_checksum=digest,
        max_score=top,
        extra_turns=movers is not None,
        moves_checksum=_digest([named_moves, arrays["passes"]]) ^ has_halves,
        has_halves=has_halves,
    )
    return Graph(np.array(facts, np.int64), **arrays)


def _stages(
    caller: Caller, found: _Found, movers: Array | None, cut_short: bool
) -> tuple[Array, bool, bool]:
    """Each position's stage, whether there are cycles, and whether odd stages are second's."""
    steps = found.plies[found.children] - np.repeat(found.plies, found.counts)
    depths = found.plies if (steps == 1).all() else _longest_paths(found)
    coloured = movers is not None or bool((steps & 1).all())
    if depths is None or cut_short:
        return (found.plies & coloured if movers is None else movers), True, coloured
    # A depth shares 15 bits with the score.
    score_bits = (max(int(np.abs(found.scores).max()), 1) - 1).bit_length()
    if depths.max() > (longest := LONGEST_GAME >> score_bits):
        deepest = found.texts[depths.argmax()].as_py()
        raise caller.fault_at("moves", deepest, f"can take over {longest:,} plies")
    return (depths if movers is None else 2 * depths.astype(np.int32) + movers), False, coloured


def _digest(arrays: Iterable[Array]) -> int:
    total = 0
    for array in arrays:
        total = zlib.crc32(array.data, total)
    return total


def _named_moves(listing: Listing, found: _Found, number: Array, threads: int | None) -> Array:
    """For each position, a sum that tells which name leads to which child, in any order."""

    def sums_of(part: slice) -> Array:
        visits = listing.visits[part]
        counts = np.concatenate([visit.counts for visit in visits])
        if not counts.any():
            return np.zeros(0, np.uint64)
        names = as_arrow(visit.names for visit in visits)
        coded = pc.split_pattern(names, " ").flatten().dictionary_encode()
        checksums = [zlib.crc32(name.encode()) for name in coded.dictionary.to_pylist()]
        indices = np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded))
        children = number[np.concatenate(listing.children[part])]
        marks = _scrambled((np.array(checksums, np.int64)[indices] << 31) | children)
        return np.add.reduceat(marks, (np.cumsum(counts) - counts)[counts > 0])

    parts = (slice(at, at + _TASK_VISITS) for at in range(0, len(listing.visits), _TASK_VISITS))
    by_position = np.zeros(len(number), np.uint64)
    with Workers(threads) as workers:
        by_position[found.counts > 0] = np.concatenate(list(workers.map(sums_of, parts)))
    return by_position


def _sorted_texts(caller: Caller, listing: Listing, texts: pa.Array) -> tuple[Array, pa.Array]:
    indices = pc.array_sort_indices(texts)
    order = np.frombuffer(indices.buffers()[1], np.int64, len(texts))
    texts = texts.take(indices)
    if len(repeats := pc.indices_nonzero(pc.equal(texts[1:], texts[:-1]))):
        places = np.array(repeats.to_pylist())
        pair = order[places[order[places + 1].argmin()] :][:2].tolist()
        one, other = (listing.states[number] for number in pair)
        raise caller.fault(
            "text",
            one,
            f"is the text of two states, {brief(one)} and {brief(other)}; "
            "put whatever tells them apart into the text",
        )
    return order, texts


def _scrambled(numbers: Array) -> Array:
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9))


def _sums(by_edge: Array, found: _Found) -> Array:
    sums = np.zeros(len(found.counts), np.uint64)
    movers = np.flatnonzero(found.counts)
    sums[movers] = np.add.reduceat(by_edge, found.starts[movers])
    return sums


def _check_symmetry(caller: Caller, found: _Found, movers: Array | None, image: Array) -> None:
    """The images of a position's children must be the children of its image."""
    marks = _scrambled(np.arange(len(image) + 1))
    own = _sums(marks[found.children], found)
    turned = _sums(marks[image][found.children], found)
    wrong = (image < 0) | (found.outcomes[image] != found.outcomes) | (own[image] != turned)
    wrong |= found.scores[image] != found.scores
    if movers is not None:
        wrong |= movers[image] != movers
    if wrong.any():
        first = int(wrong.argmax())
        other = int(image[first])
        if other < 0:
            problem = "that play cannot reach, so the symmetry changes the moves"
        else:
            what = "moves" if own[other] != turned[first] else "result or player"
            problem = f"{words.echo(found.texts[other].as_py())}, whose {what} the symmetry changes"
        raise caller.fault_at(
            "symmetries",
            found.texts[first].as_py(),
            f"has an image {problem}; drop or mend that symmetry",
        )


def _classes(images: list[Array], size: int) -> Array:
    """The least position that the symmetries connect each one with."""
    least = np.arange(size, dtype=np.int32)
    while True:
        before = least
        for image in images:
            least = np.minimum(least, least[image])
        if np.array_equal(before, least):
            return least


def _longest_paths(found: _Found) -> Array | None:
    """From the start to each position; None if a position can repeat."""
    waiting = np.bincount(found.children, minlength=len(found.counts))
    stages = np.full(len(waiting), -1, np.int32)
    ready = np.flatnonzero(waiting == 0)
    stage = 0
    while len(ready):
        stages[ready] = stage
        children = found.children[found.edges_of(ready)]
        np.subtract.at(waiting, children, 1)
        ready = np.unique(children[waiting[children] == 0])
        stage = stage + 1
    return None if stages.min() < 0 else stages
