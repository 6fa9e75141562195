"""The stamp of compiled code: a digest of every source file that it can depend on.

A kernel can use only what its own module imports, directly or not. So the stamp follows the
imports, and holds wherever the files lie.
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

# Parsing the files would cost every solve a tenth of a second.
_IMPORT = re.compile(r"^ *from (\.[\w.]*|tablebase[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def stamp_of(modules: Iterable[str], name: str = "") -> str:
    """Of some modules, and of the name of the variant that their kernels are built for."""
    digest = hashlib.sha256(name.encode())
    for module in sorted(imported_by(modules)):
        digest.update(_source_of(module).encode())
        digest.update(_weights_of(module))
    return digest.hexdigest()[:16]


def imported_by(modules: Iterable[str]) -> set[str]:
    """These modules, and all of ours that they import, directly or not."""
    found = set(modules)
    waiting = list(found)
    while waiting:
        new = set(_imports_of(waiting.pop())) - found
        found |= new
        waiting += new
    return found


@cache
def _file_of(module: str) -> Path | None:
    if loaded := getattr(sys.modules.get(module), "__file__", None):
        return Path(loaded)
    for root in sys.modules["tablebase"].__path__:
        base = Path(root, *module.split(".")[1:])
        for file in (base.with_suffix(".py"), base / "__init__.py"):
            if file.is_file():
                return file
    return None


@cache
def _source_of(module: str) -> str:
    file = _file_of(module)
    return file.read_text("utf-8") if file else ""


@cache
def _weights_of(module: str) -> bytes:
    """A network's are constants of its kernels."""
    file = _file_of(module)
    weights = file and file.with_suffix(".weights")
    return weights.read_bytes() if weights and weights.is_file() else b""


@cache
def _imports_of(module: str) -> list[str]:
    return list(_find_imports(module))


def _find_imports(module: str) -> Iterator[str]:
    file = _file_of(module)
    package = module if file and file.stem == "__init__" else module.rpartition(".")[0]
    for origin, names in _IMPORT.findall(_source_of(module)):
        source = resolve_name(origin, package)
        for name in re.findall(r"\w+", names.partition("#")[0]):
            is_module = name.islower() and _is_package(source) and _file_of(f"{source}.{name}")
            yield f"{source}.{name}" if is_module else source


def _is_package(module: str) -> bool:
    file = _file_of(module)
    return file is not None and file.stem == "__init__"
