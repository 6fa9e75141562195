"""Depth-first proof numbers: always work where a proof or a disproof looks the smallest.

Each node has two numbers, for the side to move: how many positions it must still win to reach its
bound, and how many the other side must to stop it. With a focus, the dearer moves wait until
cheaper ones are refuted.
"""

from ..game.kernel import kernel
from ..game.search import UNIT
from ..jit.compiled import Compiled
from ..jit.pointers import call
from .compiled_game import NODE_BYTES, Node, expanded, node_at
from .context import (
    DONE,
    STOPPED,
    Context,
    bounds_of,
    cheapest,
    conclude,
    context_at,
    expand,
    is_busy,
    known,
    must_stop,
    resumes_here,
    shown_value,
)
from .expansions import recall, remember
from .transposition import probe, store, variant_of, work_of

_KIND = 1
_BITS = 19
_NEVER = (1 << _BITS) - 1
_WAITING = (1 << _BITS) | _NEVER  # it counts in a disproof, and is never chosen
_EVERY = 100
_UNBOUNDED = 1 << 40
_SLACK = 4  # a child may get a quarter worse than the next best, which saves going back and forth


@kernel
def _numbers(me: Context, node: Node, bound: int) -> int:
    """Both in one word, or 0 if nothing is known."""
    low, high = bounds_of(known(me, node))
    if not low < bound <= high:
        return _NEVER if low >= bound else _NEVER << _BITS
    data = probe(me.transpositions, node.check, variant_of(node.tag, _KIND, bound))
    return data & ((1 << (2 * _BITS)) - 1)


@kernel
def _keep(me: Context, node: Node, bound: int, proof: int, disproof: int, nodes: int) -> int:
    tag = variant_of(node.tag, _KIND, bound)
    earlier = probe(me.transpositions, node.check, tag)
    if proof and disproof:
        store(me.transpositions, node.check, tag, (proof << _BITS) | disproof, nodes, earlier)
        return (proof << _BITS) | disproof
    conclude(
        me, node, bound, shown_value(me, bound, not proof), -1, nodes + (1 << work_of(earlier))
    )
    return _NEVER << _BITS if proof else _NEVER


@kernel
def _first_look(me: Context, address: int, bound: int) -> int:
    me.nodes += 1
    low, high, _ = expanded(call(me.expand, (address + NODE_BYTES, bound, 0, me.endgames)))
    guess = 1
    if low < bound <= high:
        cost = node_at(address).cost + call(me.evaluate, (address + NODE_BYTES,))
        guess = min(1 + max(cost, 0) // UNIT, _NEVER - 1)
    return _keep(me, node_at(address), bound, int(low < bound), guess * (high >= bound), 0)


@kernel
def _take(child: Node, numbers: int) -> None:
    """What the child's mover needs, its parent's must deny."""
    if numbers:
        child.disproof = numbers >> _BITS
        child.proof = numbers & _NEVER


@kernel
def _enlist(me: Context, address: int, bound: int) -> bool:
    """Give a child its numbers. Returns whether it has to wait for its turn."""
    child = node_at(address)
    numbers = _numbers(me, child, bound)
    if me.focus == _EVERY:
        numbers = numbers or _first_look(me, address, bound)
    elif numbers not in (_NEVER, _NEVER << _BITS):
        _take(child, _WAITING)
        return True
    _take(child, numbers)
    child.cost = DONE
    return False


@kernel
def _widen(me: Context, top: int, count: int, waiting: int) -> int:
    """Take up waiting children until the focus is full. Returns how many still wait."""
    active = 0
    for at in range(top, top + count * me.stride, me.stride):
        active += node_at(at).proof < _NEVER
    while waiting and active <= (active + waiting) * me.focus // _EVERY:
        child = node_at(top + cheapest(me, top, count) * me.stride)
        child.cost, child.proof = DONE + count - waiting, 1  # which keeps their order, for ties
        active += 1
        waiting -= 1
    return waiting


@Compiled
def deepen(
    context: int, address: int, bound: int, top: int, depth: int, max_proof: int, max_disproof: int
) -> int:
    """Work on a node until one of its numbers reaches its limit."""
    me = context_at(context)
    node = node_at(address)
    began, stride = me.nodes, me.stride
    if must_stop(me, address, bound, top, depth):
        return STOPPED
    count = recall(me, node, bound, top, depth)
    if not count:
        low, _, count = expand(me, address, bound, top)
        if not count:
            return _keep(me, node, bound, int(low < bound), int(low >= bound), 1)
        remember(me, node, bound, top, count)
    above = top + count * stride
    theirs = 1 - bound
    waiting = 0
    for at in range(top, above, stride):
        waiting += _enlist(me, at, theirs)
        if not node_at(at).proof:
            return _keep(me, node, bound, 0, 1, me.nodes - began)
    while True:
        if waiting:
            waiting = _widen(me, top, count, waiting)
        best = runner_up = 0
        proof = second = _NEVER
        disproof = 0
        for at in range(top, above, stride):
            child = node_at(at)
            if 0 < child.proof < _NEVER:
                _take(child, _numbers(me, child, theirs))
            disproof += child.disproof
            is_tie = best != 0 and child.proof == proof and child.cost < node_at(best).cost
            if child.proof < proof or is_tie:
                best, runner_up, proof, second = at, best, child.proof, proof
            elif child.proof < second:
                runner_up, second = at, child.proof
        disproof = min(disproof, _NEVER - 1)
        if waiting and proof == _NEVER:
            continue
        if not 0 < proof < max_proof or not 0 < disproof < max_disproof:
            return _keep(me, node, bound, proof, disproof, me.nodes - began)
        if second < min(max_proof, _NEVER) and is_busy(me, node_at(best).check, depth + 1):
            best = runner_up
        limits = (
            max_disproof - disproof + node_at(best).disproof,
            max_proof if second == _NEVER else min(max_proof, second + second // _SLACK + 1),
        )
        numbers = call(me.helper, (context, best, theirs, above, depth + 1, *limits))
        if numbers == STOPPED:
            if resumes_here(me, depth):
                return _numbers(me, node, bound)
            _keep(me, node, bound, proof, disproof, me.nodes - began)
            return STOPPED
        _take(node_at(best), numbers)


@Compiled
def search(context: int, address: int, bound: int, top: int, depth: int) -> int:
    me = context_at(context)
    numbers = 0 if me.reopens else _numbers(me, node_at(address), bound)
    while numbers not in (_NEVER, _NEVER << _BITS):
        numbers = call(me.helper, (context, address, bound, top, depth, _UNBOUNDED, _UNBOUNDED))
        if numbers == STOPPED:
            return STOPPED
    return shown_value(me, bound, numbers == _NEVER)
