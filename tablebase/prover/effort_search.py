"""The search for a win that a CellNetwork guides: always work on the proof that looks smallest.

A node's effort is the positions that its proof may still take: the least of the attacker's moves,
or the sum of the defender's. The attacker has only the few moves that the network likes, so a
failure shows nothing. Where both sides fail, proof numbers take over.

The attacker is to move where `attacks` is 1, which is also the bound that the mover is tested for.
"""

import math

from ..game.kernel import highest_bit, kernel, large_kernel
from ..game.search import NODES
from ..jit.compiled import Compiled
from ..jit.pointers import call, int64_at
from ..jit.units import floats_at
from .cell_network import Net, doublings_of, net_at, run
from .compiled_game import NODE_BYTES, Node, copy_words, expanded, node_at
from .context import (
    STOPPED,
    Context,
    bounds_of,
    conclude,
    context_at,
    is_busy,
    known,
    must_stop,
    resumes_here,
    shown_value,
)
from .expansions import recall, remember
from .search_rules import COST, FIELDS
from .transposition import probe, store, variant_of, work_of

TOLL = 1.5
"""Each of the attacker's moves multiplies an effort, or it would wander for free among the many
positions that only look promising."""

_KIND = 2
_LISTS = 1 << 13  # sets its lists of children apart from those of proof numbers
_POSITION = 16  # the effort of one
_WON, _HOPELESS, _UNSEEN = 0, 1 << 52, -1
_MANTISSA, _FIELD = 12, 19  # an entry has two floating numbers: the work done, and the effort
_ATTACKS = 16
_SHARED = 16  # a thread joins another on a reply that is so much harder than the rest
_NEAR = 9.0  # doublings of a proof, within which the dear lemmas may well see a win
_STUBBORN = 256  # positions, after which they are asked whatever the network says
_SLACK = 8  # a move may get an eighth harder than the next, which saves going back and forth
_LOOK = 64  # a look at a move is worth while if it is less than such a share of the work ahead


@kernel
def _packed(number: int) -> int:
    """Rounded up, so that an effort which has reached its limit stays there."""
    shift = max(highest_bit(number | 1) + 1 - _MANTISSA, 0)
    return (shift << (_MANTISSA + 1)) | (((number - 1) >> shift) + 1)


@kernel
def _unpacked(data: int) -> int:
    return (data & ((2 << _MANTISSA) - 1)) << ((data >> (_MANTISSA + 1)) & 63)


@kernel
def _entry(me: Context, node: Node, attacks: int) -> int:
    return probe(me.transpositions, node.check, variant_of(node.tag, _KIND, attacks))


@kernel
def _effort(me: Context, node: Node, attacks: int) -> int:
    low, high = bounds_of(known(me, node))
    if not low < attacks <= high:
        return _WON if (low >= attacks) == attacks else _HOPELESS
    data = _entry(me, node, attacks)
    return _unpacked(data) if data else _UNSEEN


@kernel
def _keep(me: Context, node: Node, attacks: int, effort: int, nodes: int) -> int:
    work = nodes + _unpacked(_entry(me, node, attacks) >> _FIELD)
    if effort == _WON:
        conclude(me, node, attacks, 2 * attacks - 1, -1, work)
    else:
        payload = (_packed(work) << _FIELD) | _packed(effort)
        store(me.transpositions, node.check, variant_of(node.tag, _KIND, attacks), payload, work, 0)
    return effort


@large_kernel
def _by_all_lemmas(net: Net, board: int, endgames: int) -> tuple[int, int]:
    """The attacker's bounds, by the dear lemmas too."""
    low, high, _ = expanded(call(net.expand, (board, 1, 0, endgames)))
    return low, high


@large_kernel
def appraise(
    net: Net, board: int, attacks: int, listing: int, endgames: int
) -> tuple[int, int, int, float]:
    """A board's bounds, how many moves are listed, and the doublings of its proof.

    With two moves or more, each one's cost is its cell, and the network has its logit.
    """
    low, high, count = expanded(call(net.glance, (board, attacks, listing, net.description)))
    doublings = doublings_of(run(net, attacks)) if count > 1 else 0.0
    if count and attacks and doublings < _NEAR and not net.sees_all:
        low, high = _by_all_lemmas(net, board, endgames)
    return low, high, count if low < attacks <= high else 0, doublings


@large_kernel
def _share_out(me: Context, whole: float, attacks: int, count: int, width: int) -> None:
    """Each listed move's cost becomes its share of the effort for the whole node."""
    net, listed = net_at(me.net), int64_at(me.out)
    logits, costs = (
        floats_at(net.logits),
        range(COST * width, count * FIELDS * width, FIELDS * width),
    )
    greatest, total = -math.inf, 0.0
    for at in costs:
        greatest = max(greatest, logits[listed[at]])
    for at in costs:
        total += math.exp(logits[listed[at]] - greatest)
    for at in costs:
        odds = math.exp(max(logits[listed[at]] - greatest, -60.0))
        effort = whole / TOLL / odds if attacks else whole * odds / total
        listed[at] = int(min(max(effort, float(_POSITION)), float(_HOPELESS)))


@large_kernel
def _keep_easiest(listing: int, count: int, width: int) -> int:
    """Bring the attacker's few moves to the front. Returns how many."""
    listed, size, cost = int64_at(listing), FIELDS * width, COST * width
    for first in range(0, min(count, _ATTACKS) * size, size):
        best = first
        for at in range(first, count * size, size):
            best = at if listed[at + cost] < listed[best + cost] else best
        for word in range(size):
            listed[first + word], listed[best + word] = listed[best + word], listed[first + word]
    return min(count, _ATTACKS)


@large_kernel
def _without_twins(me: Context, top: int, count: int) -> int:
    """Of moves that are mirror images, keep one. Returns how many are left."""
    end = top
    for at in range(top, top + count * me.stride, me.stride):
        child, twin = node_at(at), top
        while twin < end and (node_at(twin).check != child.check or node_at(twin).tag != child.tag):
            twin += me.stride
        if twin == end:
            copy_words(at, end, me.stride)
            end += me.stride
    return (end - top) // me.stride


@large_kernel
def _expand(me: Context, address: int, attacks: int, top: int, depth: int) -> int:
    """How many children begin at `top`. With none, the node's result has been stored."""
    node = node_at(address)
    count = recall(me, node, _LISTS + attacks, top, depth)
    if count:
        return count
    me.nodes += 1
    net, board = net_at(me.net), address + NODE_BYTES
    low, high, count, doublings = appraise(net, board, attacks, me.out, me.endgames)
    if not count:
        value = low if low >= attacks else min(high, shown_value(me, attacks, False))
        conclude(me, node, attacks, value, -1, 1)
        return 0
    width = net.width
    if count > 1 and int64_at(net.description)[NODES]:
        _share_out(me, _POSITION * 2.0**doublings, attacks, count, width)
        count = _keep_easiest(me.out, count, width) if attacks else count
    else:
        for at in range(count):  # with no guess, each move gets a look
            int64_at(me.out)[(FIELDS * at + COST) * width] = _POSITION
    call(me.make_nodes, (me.out, count, top, me.endgames))
    for at in range(count):
        child = node_at(top + at * me.stride)
        child.cost, child.proof = int64_at(me.out)[(FIELDS * at + COST) * width], _UNSEEN
    count = _without_twins(me, top, count)
    remember(me, node, _LISTS + attacks, top, count)
    return count


@kernel
def _take(child: Node, effort: int) -> None:
    """A child's `cost` is its effort, which is only a guess while its `proof` is _UNSEEN."""
    if effort != _UNSEEN:
        child.cost = child.proof = effort


@kernel
def _next_attack(me: Context, top: int, end: int, limit: int, depth: int) -> tuple[int, int, int]:
    """The node's effort, the child to work on, and that child's limit."""
    best = runner_up = unseen = 0
    least = second = guess = _HOPELESS
    for at in range(top, end, me.stride):
        cost = node_at(at).cost
        if cost < least:
            best, runner_up, least, second = at, best, cost, least
        elif cost < second:
            runner_up, second = at, cost
        if node_at(at).proof == _UNSEEN and cost < guess:
            unseen, guess = at, cost
    effort = min(int(least * TOLL), _HOPELESS)
    limit = min(int(limit / TOLL), second + second // _SLACK) + _POSITION
    if unseen and least and guess // least < least // (_LOOK * _POSITION):
        return effort, unseen, 0
    is_close = least < second < min(2 * least, _HOPELESS)
    if is_close and me.threads > 1 and is_busy(me, node_at(best).check, depth + 1):
        return effort, runner_up, second + second // _SLACK
    return effort, best, min(limit, _HOPELESS)


@kernel
def _next_defence(me: Context, top: int, end: int, limit: int, depth: int) -> tuple[int, int, int]:
    """Likewise. The hardest goes first, since that is where an attack will fail."""
    best = unseen = total = most = guess = 0
    for at in range(top, end, me.stride):
        child = node_at(at)
        total = min(total + child.cost, _HOPELESS)
        rank = child.cost
        if me.threads > 1 and rank and is_busy(me, child.check, depth + 1):
            rank = rank // _SHARED + 1
        if rank > most:
            best, most = at, rank
        if child.proof == _UNSEEN and rank > guess:
            unseen, guess = at, rank
    if most > _LOOK * _POSITION and guess * _LOOK > most:
        return total, unseen, 0
    return total, best, limit - total + node_at(best or top).cost


@kernel
def _size_of_proof(me: Context, top: int, end: int, attacks: int) -> int:
    """Of a won node. A transposition takes no work to find, but must be written and checked."""
    least, total = _HOPELESS, 0
    for at in range(top, end, me.stride):
        if not node_at(at).cost:
            size = (3 << work_of(known(me, node_at(at)))) // 2
            least, total = min(least, size), total + size
    return 1 + (least if attacks else total)


@Compiled
def deepen(context: int, address: int, attacks: int, top: int, depth: int, limit: int) -> int:
    """Work on a node until it is won, or its effort reaches the limit. Returns that effort."""
    me, node = context_at(context), node_at(address)
    began = me.nodes
    if me.halt or must_stop(me, address, attacks, top, depth):
        return STOPPED
    me.nodes -= 1  # only an expansion counts, since the rest costs next to nothing
    count = _expand(me, address, attacks, top, depth)
    if not count:
        return _effort(me, node, attacks)
    end = top + count * me.stride
    earlier = _unpacked(_entry(me, node, attacks) >> _FIELD)
    is_unasked = earlier < _STUBBORN and not net_at(me.net).sees_all
    while True:
        for at in range(top, end, me.stride):
            if node_at(at).cost:
                _take(node_at(at), _effort(me, node_at(at), 1 - attacks))
        if attacks:
            effort, child, allowed = _next_attack(me, top, end, limit, depth)
            work = earlier + me.nodes - began
            if effort and is_unasked and (depth <= 1 or work >= _STUBBORN):
                is_unasked = False
                if _by_all_lemmas(net_at(me.net), address + NODE_BYTES, me.endgames)[0] > 0:
                    return _keep(me, node, attacks, _WON, 1)
            if effort and depth:  # an attack that has taken long will mostly take as long again
                effort = min(effort + work * net_at(me.net).inflation * _POSITION, _HOPELESS)
        else:
            effort, child, allowed = _next_defence(me, top, end, limit, depth)
        if count == 1 and node_at(top).proof == _UNSEEN:  # the network has not been asked
            child, allowed = top, limit
        elif not _WON < effort < limit:
            size = 0 if effort else _size_of_proof(me, top, end, attacks)
            return _keep(me, node, attacks, effort, max(me.nodes - began, size))
        found = call(me.deepen, (context, child, 1 - attacks, end, depth + 1, allowed))
        if found == STOPPED:
            if resumes_here(me, depth):
                return _effort(me, node, attacks)
            _keep(me, node, attacks, effort, me.nodes - began)
            return STOPPED
        _take(node_at(child), found)


@Compiled
def search(context: int, address: int, bound: int, top: int, depth: int) -> int:
    """Let the side attack whose win looks easier."""
    me, node = context_at(context), node_at(address)
    trusted = _POSITION << net_at(me.net).trusted
    if me.reopens and call(me.deepen, (context, address, 1, top, depth, trusted)) == _WON:
        return 1
    # They are kept here, since in a full table each of the two entries may replace the other.
    ours, theirs = _effort(me, node, 1), _effort(me, node, 0)
    while not me.reopens:
        low, high = bounds_of(known(me, node))
        if not low < bound <= high:
            return low if low >= bound else high
        if min(ours, theirs) >= trusted:
            break
        attacks = bound if ours == theirs else int(ours < theirs)
        limit = min(2 * max(ours, theirs), trusted)
        found = call(me.deepen, (context, address, attacks, top, depth, limit))
        if found == STOPPED:
            return STOPPED
        ours, theirs = (found, theirs) if attacks else (ours, found)
    return call(me.method, (context, address, bound, top, depth))
