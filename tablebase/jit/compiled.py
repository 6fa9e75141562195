"""Compiling kernels with numba: on first use, and once per variant and machine.

Numba's cache knows a function by its name and its own file, and sees neither the kernels that
it calls nor their constants. So each compiled function's name carries the variant and a digest
of every source file involved. That also keeps apart the symbols of two variants in one process.
"""

import inspect
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any, Generic, ParamSpec, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from .. import progress
from ..game import kernel
from ..game.interface import Game
from . import intrinsics  # noqa: F401 (it teaches numba the primitives of kernels)
from .bare import BareArray, bare
from .cache import Cache, processor_mark
from .rewrite import WIDTHS
from .stamp import stamp_of
from .wide import Wide

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Kernels allocate nothing, so reference counts and checks for division by zero are dead weight.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_lock = threading.RLock()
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
        bits: int | None = None,
    ) -> None:
        """`bits` is the width of the kernels' integers, if not that of the game's keys."""
        self._function = function
        self._game = game
        self._rules = rules or {}
        self._bits = bits or (8 * key_type(game).itemsize if game else 64)
        self._dispatcher: Any = None

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        result: Result = (self._dispatcher or self._ready(arguments))(*arguments, **named)
        return result

    def address(self) -> int:
        """For compiled code to call, where the arguments and the result are all integers.

        It follows numba's own convention. The C wrapper would swallow an exception and return 0.
        """
        (built,) = self._ready((0,) * self._function.__code__.co_argcount).overloads.values()
        return int(built.library.get_pointer_to_function(built.fndesc.llvm_func_name))

    def _ready(self, arguments: tuple[Any, ...]) -> Any:
        with _lock:
            self._dispatcher = self._dispatcher or self._build(arguments)
        return self._dispatcher

    def _build(self, arguments: tuple[Any, ...]) -> Any:
        game = self._game
        template = self._function
        bits = self._bits
        stamp = stamp_for(game, template.__module__)
        rules = ModuleType("rules")
        vars(rules).update(self._rules)
        function = FunctionType(template.__code__, {**template.__globals__, "rules": rules})
        function.__qualname__ = f"{template.__name__}_{stamp}_{processor_mark()}"
        for called in (*self._rules.values(), *_references(function)):
            _register(called, stamp, bits)
        signature = tuple(map(self._type_of, arguments))
        dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
        kept = False
        with suppress(RuntimeError, OSError):  # no folder can be written
            dispatcher._cache = Cache(function)
            kept = True
        notice = _Notice(game, kept)
        with event.install_listener("numba:compile", notice), warnings.catch_warnings():
            warnings.simplefilter("ignore", numba.NumbaWarning)
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        # The dispatcher cannot tell our own types from the arguments.
        is_ours = any(
            isinstance(kind, BareArray) or isinstance(getattr(kind, "dtype", None), Wide)
            for kind in signature
        )
        return dispatcher.get_overload(signature) if is_ours else dispatcher

    def _type_of(self, argument: Any) -> Any:
        if isinstance(argument, np.ndarray) and argument.dtype.kind == "V":
            return numba.types.Array(Wide(8 * argument.itemsize), 1, "C")
        return numba.typeof(argument)


class BareCompiled(Compiled[Arguments, Result]):
    """All its arrays are bare. Every call must give the types that the first one gave."""

    def _type_of(self, argument: Any) -> Any:
        return bare(super()._type_of(argument))


def key_type(game: Game) -> np.dtype[Any]:
    """Wide keys are opaque bytes to numpy, in the multiples of 16 that LLVM lays out."""
    return np.dtype(
        np.int64 if game.codec.fits_key else f"V{16 * (game.codec.key_bits // 128 + 1)}"
    )


class _Notice(event.Listener):  # type: ignore[misc]
    def __init__(self, game: Game | None, kept: bool) -> None:
        self._subject = f"the rules of {game.variant}" if game else "the solver"
        self._later = "later runs skip this" if kept else "set NUMBA_CACHE_DIR to keep it"

    def on_start(self, compilation: Any) -> None:
        if self._subject not in _announced:
            _announced.add(self._subject)
            progress.say(f"Compiling {self._subject}; {self._later}.")

    def on_end(self, compilation: Any) -> None:
        pass


def _references(function: Callable[..., Any]) -> Iterator[Any]:
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from (function.__globals__.get(name) for name in function.__code__.co_names)


def _register(function: Any, stamp: str, bits: int) -> None:
    """Let compiled code call a kernel, and the kernels that it calls."""
    if inspect.isfunction(function) and function in kernel.KERNELS and function not in WIDTHS:
        # A kernel at the top of a module is shared by games of every width.
        is_narrow = "<" not in function.__qualname__ or function in kernel.NARROW
        WIDTHS[function] = 64 if is_narrow else bits
        function.__qualname__ += f"_{stamp}"
        if any(called is function for called in _references(function)):
            _register_recursive(function)
        else:
            register_jitable(forceinline=function not in kernel.LARGE, **_OPTIONS)(function)
        for called in _references(function):
            _register(called, stamp, bits)


def _register_recursive(function: FunctionType) -> None:
    """Numba sees recursion only where a function names its own dispatcher, as this copy does."""
    itself = CellType()
    cells = (itself if own.cell_contents is function else own for own in function.__closure__ or ())
    copy = FunctionType(function.__code__, function.__globals__, closure=tuple(cells))
    copy.__qualname__ = function.__qualname__
    WIDTHS[copy] = WIDTHS[function]
    dispatcher = itself.cell_contents = numba.njit(copy, **_OPTIONS)

    def implementation(*given: Any) -> Callable[..., Any]:
        dispatcher.compile(tuple(map(numba.types.unliteral, given)))
        if len(dispatcher.overloads) > 1:  # from the cache, they could not find each other
            raise TypeError(f"{function.__name__} must always get variables of the same types")
        return lambda *given: dispatcher(*given)

    overload(function, jit_options=_OPTIONS, strict=False)(implementation)


@cache
def stamp_for(game: Game | None, module: str) -> str:
    """Of a function in a module, compiled for a game."""
    if game is None:
        return stamp_of([__name__, module])
    return stamp_of([__name__, module, type(game).__module__], game.kernel_id)
