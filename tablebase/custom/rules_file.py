"""The file given as --rules."""

import hashlib
import io
import random
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import webencodings

from ..errors import InputError
from .inputs import fresh_imports, is_self_contained
from .naming import name_of
from .rules import Definition, Rules, is_definition
from .source import Source, needs_arguments


class RulesFile(Source):
    """It is run when a game is first asked for."""

    def __init__(self, path: Path, flag: str = "--rules") -> None:
        self.path = path
        try:
            text, _ = webencodings.decode(path.read_bytes(), "utf-8", "surrogateescape")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}. Check {flag}.") from None
        except UnicodeError:
            raise InputError(f"{path} is not text. Save it as UTF-8.") from None
        # Git and editors change line ends behind people's backs. Python reads any `coding` line.
        self._source = text.replace("\r\n", "\n").encode(errors="surrogateescape")
        self.sha256 = hashlib.sha256(self._source).hexdigest()
        self._random_state = random.getstate()

    @property
    def may_use_chance(self) -> bool:
        """It may also only shuffle its moves, or draw from a fixed seed, and those are fine."""
        is_named = re.search(rb"random|secrets", self._source)
        return bool(is_named) or random.getstate() != self._random_state

    @property
    def stamp(self) -> str | None:
        """Only a listing shows whether a game that reads other files has changed."""
        return self.sha256 if is_self_contained(self._source) else None

    def find_games(self) -> list[Definition]:
        """Its classes and their instances, which may also be in a list, a tuple or a dict."""
        things = []
        for thing in self.run().values():
            inner = thing.values() if isinstance(thing, dict) else thing
            is_collection = isinstance(thing, dict | list | tuple)
            things += [own for own in inner if isinstance(own, Rules)] if is_collection else [thing]
        found = list(filter(is_definition, things))
        if not found:
            raise InputError(f"{self.path} has no game. Write a subclass of tablebase.Rules.")
        classes = [own for own in found if isinstance(own, type) and not needs_arguments(own)]
        instances = [own for own in found if isinstance(own, Rules)]
        variants = [own for own in instances if type(own) not in classes or any(own._arguments)]
        return [*classes, *variants] or found

    def run_again(self, name: str) -> Rules | None:
        with redirect_stderr(io.StringIO()):  # what the file prints has been seen
            games = [game for game in self.find_games() if name_of(game) == name]
            return self.rules_of(games[0]) if games else None

    def run(self) -> dict[str, Any]:
        """Returns its global names."""
        module = ModuleType(f"rules_{self.sha256[:16]}")
        module.__file__ = str(self.path)
        loader = SourceFileLoader(module.__name__, module.__file__)  # for lines in tracebacks
        module.__spec__ = ModuleSpec(module.__name__, loader)
        sys.modules[module.__name__] = module  # dataclasses look for it there
        try:
            with redirect_stdout(sys.stderr), fresh_imports(self.path.absolute().parent):
                exec(compile(self._source, str(self.path), "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise self.failure(error, "") from None
        return vars(module)
