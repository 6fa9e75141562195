"""Depth-first proof numbers: always work where a proof or a disproof looks the smallest.

Each node has two numbers, for the side to move: how many positions it must still win to reach its
bound, and how many the other side must to stop it.
"""

from typing import Any

from ..game.kernel import kernel
from ..game.search import UNIT
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, call, words
from .compiled_game import CHECK, COST, DISPROOF, HEADER, PROOF, TAG, surveyed
from .context import (
    ENDINGS,
    ESTIMATE,
    HELPER,
    MEMO,
    NO_DRAWS,
    NODES,
    STOPPED,
    STRIDE,
    SURVEY,
    bounds_of,
    conclude,
    expand,
    is_busy,
    known,
    must_stop,
    resumes_here,
)
from .transposition import recall, store, variant_of, work_of

_KIND = 1
_BITS = 19
_NEVER = (1 << _BITS) - 1
_UNBOUNDED = 1 << 40
_SLACK = 4  # a child may get a quarter worse than the next best, which saves going back and forth


@kernel
def _numbers(me: Any, record: Any, bound: int) -> int:
    """Both in one word, or 0 if nothing is known."""
    low, high = bounds_of(known(me, record))
    if not low < bound <= high:
        return _NEVER if low >= bound else _NEVER << _BITS
    data = recall(me[MEMO], record[CHECK], variant_of(record[TAG], _KIND, bound))
    return data & (1 << 2 * _BITS) - 1


@kernel
def _value(me: Any, bound: int, reached: bool) -> int:
    return 2 * reached - 1 if me[NO_DRAWS] else bound - (not reached)


@kernel
def _keep(me: Any, record: Any, bound: int, proof: int, disproof: int, nodes: int) -> int:
    tag = variant_of(record[TAG], _KIND, bound)
    earlier = recall(me[MEMO], record[CHECK], tag)
    if proof and disproof:
        store(me[MEMO], record[CHECK], tag, proof << _BITS | disproof, nodes, earlier)
        return proof << _BITS | disproof
    conclude(me, record, bound, _value(me, bound, not proof), -1, nodes + (1 << work_of(earlier)))
    return _NEVER << _BITS if proof else _NEVER


@kernel
def _first_look(me: Any, node: int, bound: int) -> int:
    me[NODES] += 1
    low, high, _ = surveyed(call(me[SURVEY], (node + HEADER * WORD, bound, 0, me[ENDINGS])))
    guess = 1
    if low < bound <= high:
        cost = words(node)[COST] + call(me[ESTIMATE], (node + HEADER * WORD,))
        guess = min(1 + max(cost, 0) // UNIT, _NEVER - 1)
    return _keep(me, words(node), bound, int(low < bound), guess * (high >= bound), 0)


@kernel
def _take(child: Any, numbers: int) -> None:
    """What the child's mover needs, its parent's must deny."""
    if numbers:
        child[DISPROOF], child[PROOF] = numbers >> _BITS, numbers & _NEVER


@Compiled
def deepen(
    context: int, node: int, bound: int, top: int, depth: int, max_proof: int, max_disproof: int
) -> int:
    """Work on a node until one of its numbers reaches its limit."""
    me, record = words(context), words(node)
    began, stride = me[NODES], me[STRIDE]
    if must_stop(me, node, bound, top, depth):
        return STOPPED
    low, _, count = expand(me, node, bound, top)
    if not count:
        return _keep(me, record, bound, int(low < bound), int(low >= bound), 1)
    above, theirs = top + count * stride, 1 - bound
    for at in range(top, above, stride):
        _take(words(at), _numbers(me, words(at), theirs) or _first_look(me, at, theirs))
        if not words(at)[PROOF]:
            return _keep(me, record, bound, 0, 1, me[NODES] - began)
    while True:
        best = runner_up = 0
        proof = second = _NEVER
        disproof = 0
        for at in range(top, above, stride):
            child = words(at)
            if child[DISPROOF] and child[PROOF]:
                _take(child, _numbers(me, child, theirs))
            disproof += child[DISPROOF]
            if child[PROOF] < proof:
                best, runner_up, proof, second = at, best, child[PROOF], proof
            elif child[PROOF] < second:
                runner_up, second = at, child[PROOF]
        disproof = min(disproof, _NEVER - 1)
        if not 0 < proof < max_proof or not 0 < disproof < max_disproof:
            return _keep(me, record, bound, proof, disproof, me[NODES] - began)
        if second < min(max_proof, _NEVER) and is_busy(me, words(best)[CHECK], depth + 1):
            best = runner_up
        limits = (
            max_disproof - disproof + words(best)[DISPROOF],
            max_proof if second == _NEVER else min(max_proof, second + second // _SLACK + 1),
        )
        numbers = call(me[HELPER], (context, best, theirs, above, depth + 1, *limits))
        if numbers == STOPPED:
            if resumes_here(me, depth):
                return _numbers(me, record, bound)
            _keep(me, record, bound, proof, disproof, me[NODES] - began)
            return STOPPED
        _take(words(best), numbers)


@Compiled
def search(context: int, node: int, bound: int, top: int, depth: int) -> int:
    me = words(context)
    numbers = _numbers(me, words(node), bound)
    while numbers not in (_NEVER, _NEVER << _BITS):
        numbers = call(me[HELPER], (context, node, bound, top, depth, _UNBOUNDED, _UNBOUNDED))
        if numbers == STOPPED:
            return STOPPED
    return _value(me, bound, numbers == _NEVER)
