"""A user's game as arrays: checked, numbered in the order of its texts, and cut into stages."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..array_types import Array
from ..game.outcome import DRAW, ONGOING, VALUES
from .enumerator import LONGEST_GAME, Enumerator
from .graph import SHIFT, Facts, Graph


class _Found(NamedTuple):
    """Numbered as by the Enumerator."""

    outcomes: Array
    scores: Array
    counts: Array
    starts: Array
    children: Array
    plies: Array

    def edges_of(self, positions: Array) -> Array:
        counts = self.counts[positions]
        firsts = self.starts[positions] - (np.cumsum(counts) - counts)
        edges: Array = np.repeat(firsts, counts) + np.arange(counts.sum())
        return edges


def tabulate(enumerator: Enumerator, plies: int | None) -> Graph:
    enumerator.run(plies)
    enumerator.ask_again()
    counts = np.concatenate(enumerator.counts)
    found = _Found(
        *_endings(enumerator, len(counts)),
        counts,
        np.append(0, np.cumsum(counts)),
        np.concatenate(enumerator.children),
        np.repeat(
            np.arange(len(enumerator.layers) - 1, dtype=np.int16), np.diff(enumerator.layers)
        ),
    )
    # By text, so that keys do not depend on the order in which the rules list their moves.
    order, texts = _sorted_texts(enumerator)
    number = np.empty(len(order), np.int32)
    number[order] = np.arange(len(order))
    images = enumerator.images()
    movers = enumerator.movers()
    for image in images:
        _check_symmetry(enumerator, found, movers, image)
    stages, cycles, coloured = _stages(enumerator, found, movers, plies is not None)
    keys = (stages.astype(np.int64) << SHIFT) | number
    passes = enumerator.passes()
    longest = 0 if cycles else (stages[found.children] - np.repeat(stages, counts)).max(initial=1)
    names = pa.concat_arrays(enumerator.names)
    _, name_offsets, name_bytes = names.buffers()
    arrays = {
        "keys": keys[order],
        "outcomes": found.outcomes[order].astype(np.int8),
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
    top = np.abs(found.scores).max() if enumerator.scored else -1
    named_moves = _named_moves(enumerator, found, number)[order]
    facts = Facts(
        start=keys[0],
        cycles=cycles,
        keeps_turn=coloured,
        max_step=longest,
        graph_checksum=digest,
        max_score=top,
        extra_turns=movers is not None,
        moves_checksum=_digest([named_moves, arrays["passes"]]),
    )
    return Graph(np.array(facts, np.int64), **arrays)


def _endings(enumerator: Enumerator, size: int) -> tuple[Array, Array]:
    """Outcomes and scores."""
    ended = list(enumerator.endings)
    results = enumerator.endings.values()
    outcomes = np.full(size, ONGOING)
    scores = np.zeros(size, np.int16)
    scores[ended] = [VALUES.index(r) - DRAW if isinstance(r, str) else r for r in results]
    outcomes[ended] = DRAW + np.sign(scores[ended])
    return outcomes, scores


def _stages(
    enumerator: Enumerator, found: _Found, movers: Array | None, cut_short: bool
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
        raise enumerator.fault("moves", int(depths.argmax()), f"can take over {longest:,} plies")
    return (depths if movers is None else 2 * depths.astype(np.int32) + movers), False, coloured


def _digest(arrays: Iterable[Array]) -> int:
    total = 0
    for array in arrays:
        total = zlib.crc32(array.data, total)
    return total


def _named_moves(enumerator: Enumerator, found: _Found, number: Array) -> Array:
    """For each position, a sum that tells which name leads to which child, in any order."""
    sums = []
    for names, children, counts in zip(
        enumerator.names, enumerator.children, enumerator.counts, strict=True
    ):
        if not len(children):
            continue
        coded = pc.ascii_split_whitespace(names).flatten().dictionary_encode()
        checksums = [zlib.crc32(name.encode()) for name in coded.dictionary.to_pylist()]
        indices = np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded))
        marks = _scrambled((np.array(checksums, np.int64)[indices] << 31) | number[children])
        sums.append(np.add.reduceat(marks, (np.cumsum(counts) - counts)[counts > 0]))
    by_position = np.zeros(len(number), np.uint64)
    by_position[found.counts > 0] = np.concatenate([by_position[:0], *sums])
    return by_position


def _sorted_texts(enumerator: Enumerator) -> tuple[Array, pa.Array]:
    texts = pa.concat_arrays(enumerator.texts)
    indices = pc.array_sort_indices(texts)
    order = np.frombuffer(indices.buffers()[1], np.int64, len(texts))
    texts = texts.take(indices)
    if len(repeats := pc.indices_nonzero(pc.equal(texts[1:], texts[:-1]))):
        places = np.array(repeats.to_pylist())
        one, other = order[places[order[places + 1].argmin()] :][:2].tolist()
        raise enumerator.fault(
            "text",
            one,
            f"is the text of two states, {enumerator.state(one)} and {enumerator.state(other)}; "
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


def _check_symmetry(
    enumerator: Enumerator, found: _Found, movers: Array | None, image: Array
) -> None:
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
        what = "moves" if other < 0 or own[other] != turned[first] else "result or player"
        raise enumerator.fault(
            "symmetries",
            first,
            f"has an image, {enumerator.state(other)}, whose {what} the symmetry changes; "
            "drop or mend that symmetry",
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
