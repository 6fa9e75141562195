"""Listing a board's moves with their costs: by a CellNetwork that sees all, or else by hand."""

from ..game.kernel import kernel, large_kernel
from ..game.search import NODES
from ..jit.pointers import call, int64_at
from ..jit.units import floats_at
from .cell_network import Net, net_at, run
from .compiled_game import expanded
from .search_rules import COST, FIELDS

_TO_A_LOGIT = 1 << 10  # costs


@large_kernel
def _by_network(net: Net, board: int, bound: int, out: int, endgames: int) -> tuple[int, int, int]:
    low, high, count = expanded(call(net.glance, (board, bound, out, net.description)))
    if count > 1 and not int64_at(net.description)[NODES]:
        return expanded(call(net.expand, (board, bound, out, endgames)))
    if count > 1:
        run(net, bound)
    moves = int64_at(out)
    for at in range(COST * net.width, count * FIELDS * net.width, FIELDS * net.width):
        moves[at] = int(-_TO_A_LOGIT * floats_at(net.logits)[moves[at]]) if count > 1 else 0
    return low, high, count


@kernel
def list_moves(
    net: int, expand: int, board: int, bound: int, out: int, endgames: int
) -> tuple[int, int, int]:
    """The bounds, and how many moves are listed. `net` is an address, or 0."""
    if net and net_at(net).sees_all:
        return _by_network(net_at(net), board, bound, out, endgames)
    return expanded(call(expand, (board, bound, out, endgames)))
