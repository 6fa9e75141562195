"""What a file of rules depends on besides its own text: modules, and data that it reads."""

import ast
import importlib
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PURE_MODULES = {
    *("__future__", "abc", "array", "bisect", "collections", "collections.abc", "copy"),
    *("dataclasses", "decimal", "enum", "fractions", "functools", "heapq", "itertools", "math"),
    *("operator", "re", "string", "tablebase", "typing"),
}
_WAYS_OUT = {"__builtins__", "__import__", "eval", "exec", "generate", "input", "open"}

_imported: set[str] = set()


def is_self_contained(source: bytes) -> bool:
    """Whether this text alone decides its games, since it can reach nothing that may change."""
    modules, names = set[str](), set[str]()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                modules.update(alias.name for alias in node.names)
            case ast.ImportFrom():
                modules.add(node.module or "")
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                names.add(name)
    return modules <= _PURE_MODULES and names.isdisjoint(_WAYS_OUT)


@contextmanager
def fresh_imports(folder: Path) -> Iterator[None]:
    """Let rules import from a folder, and read again the user's modules that earlier rules did."""
    while _imported:
        sys.modules.pop(_imported.pop(), None)
    importlib.invalidate_caches()
    before = set(sys.modules)
    quiet = sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # it would hide an edit of the same length in the same second
    try:
        yield
    finally:
        sys.dont_write_bytecode = quiet
        sys.path.remove(str(folder))
        _imported.update(filter(_is_users_own, set(sys.modules) - before))


def _is_users_own(name: str) -> bool:
    """Installed packages stay, since many cannot be imported twice."""
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    installed = {"site-packages", "dist-packages"}.intersection(file.parts)
    standard = file.is_relative_to(sysconfig.get_path("stdlib"))
    return file.suffix == ".py" and not (installed or standard or name.startswith("tablebase."))
