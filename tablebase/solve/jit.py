"""Compiling kernels with numba: on first use, and once per variant and machine.

Numba's cache knows a function by its name and its own file, and sees neither the kernels that
it calls nor their constants. So each compiled function's name carries the variant and a digest
of every source file involved. That also keeps apart the symbols of two variants in one process.
"""

import hashlib
import inspect
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Generic, ParamSpec, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from .. import progress
from ..rules import kernel
from ..rules.game import Game
from . import native  # noqa: F401 (it teaches numba the primitives of kernels)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Kernels allocate nothing, so reference counts and checks for division by zero are dead weight.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_lock = threading.RLock()
_registered: set[Callable[..., Any]] = set()
_announced: set[str] = set()


class Compiled(Generic[Arguments, Result]):
    """A function that runs compiled and without the GIL.

    With a game, the function's global `rules` stands for that game's kernels.
    """

    def __init__(
        self,
        function: Callable[Arguments, Result],
        game: Game | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> None:
        self._function, self._game, self._rules = function, game, rules or {}
        self._dispatcher: Callable[Arguments, Result] | None = None

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        if self._dispatcher is None:
            with _lock:
                if self._dispatcher is None:
                    self._dispatcher = self._build(arguments)
        return self._dispatcher(*arguments, **named)

    def _build(self, arguments: tuple[Any, ...]) -> Any:
        game, template = self._game, self._function
        stamp = _stamp(game)
        rules = ModuleType("rules")
        vars(rules).update(self._rules)
        function = FunctionType(template.__code__, {**template.__globals__, "rules": rules})
        function.__qualname__ = f"{template.__name__}_{stamp}"
        for called in (*self._rules.values(), *_references(function)):
            _register(called, stamp)
        signature = tuple(map(numba.typeof, arguments))
        with event.install_listener("numba:compile", _Notice(game)), warnings.catch_warnings():
            warnings.simplefilter("ignore", numba.NumbaWarning)
            try:
                dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
                dispatcher._cache = _Cache(function)
                dispatcher.compile(signature)
            except Exception:
                # A cache that is unwritable or damaged costs time, and nothing else.
                dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, which machine code has no use for."""
        return self._load_overload(signature, context)


class _Notice(event.Listener):  # type: ignore[misc]
    def __init__(self, game: Game | None) -> None:
        self._subject = f"the rules of {game.variant}" if game else "the solver"

    def on_start(self, compilation: Any) -> None:
        if self._subject not in _announced:
            _announced.add(self._subject)
            progress.say(f"Compiling {self._subject}; later runs skip this.")

    def on_end(self, compilation: Any) -> None:
        pass


def _references(function: Callable[..., Any]) -> Iterator[Any]:
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from (function.__globals__.get(name) for name in function.__code__.co_names)


def _register(function: Any, stamp: str) -> None:
    """Let compiled code call a kernel, and the kernels that it calls."""
    if inspect.isfunction(function) and function in kernel.KERNELS and function not in _registered:
        _registered.add(function)
        function.__qualname__ += f"_{stamp}"
        register_jitable(forceinline=True, **_OPTIONS)(function)
        for called in _references(function):
            _register(called, stamp)


@cache
def _stamp(game: Game | None) -> str:
    sources = [*Path(__file__).parent.glob("*.py"), *Path(kernel.__file__).parent.glob("*.py")]
    digest = hashlib.sha256()
    if game:
        sources += [
            Path(inspect.getfile(base)) for base in type(game).__mro__ if issubclass(base, Game)
        ]
        digest.update(game.variant.encode())
    for source in sorted(set(sources)):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
