"""Which Engine serves a game. Each is made once, so that its code is compiled once."""

from functools import cache

from ..custom.graph_game import GraphGame
from ..game.interface import Game
from .engine import Engine
from .graph_engine import GraphEngine
from .kernel_engine import kernel_engine_for

_graph_engine_for = cache(GraphEngine)


def engine_for(game: Game, symmetric: bool) -> Engine:
    if isinstance(game, GraphGame):
        return _graph_engine_for(game, symmetric)
    return kernel_engine_for(game, symmetric)


def forget_engines() -> None:
    _graph_engine_for.cache_clear()
    kernel_engine_for.cache_clear()
