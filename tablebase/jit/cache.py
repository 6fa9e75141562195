"""Numba's cache of machine code, made safe to share and to damage."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding
from numba.core.caching import CompileResultCacheImpl, FunctionCache

_INSTALLED = (Path(__file__).parents[1] / "generators").is_dir()  # a checkout has it outside


class _Places(CompileResultCacheImpl):  # type: ignore[misc]
    """Never inside an installed package: pip would leave it there, to shadow the next install."""

    _locator_classes = tuple(
        place
        for place in CompileResultCacheImpl._locator_classes
        if not (_INSTALLED and "InTree" in place.__name__)
    )


class Cache(FunctionCache):  # type: ignore[misc]
    """One that is damaged or full costs time, and nothing else."""

    _impl_class = _Places

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import its whole compiler, which machine code has no use for.
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


@cache
def processor_mark() -> str:
    """Unlike machines that share a folder could otherwise both claim one file of the cache."""
    with suppress(RuntimeError):
        return f"{zlib.crc32(binding.get_host_cpu_features().flatten().encode()):x}"
    return ""
