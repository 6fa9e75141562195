"""The file given as --rules: running it, and naming the line at fault."""

import hashlib
import io
import random
import re
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType

import webencodings

from .. import words
from ..errors import InputError
from ..game import registry
from .inputs import fresh_imports, is_self_contained
from .rules import Rules

_NAME = r"[a-z0-9]+(-[a-z0-9]+)*"


class RulesSource:
    """It is run when a game is first asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.memory: int | None = None
        """The most that listing a game's positions may take; by default, most of what is free."""
        self.trusts_cache = True
        try:
            text, _ = webencodings.decode(path.read_bytes(), "utf-8", "surrogateescape")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}. Check --rules.") from None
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

    @cached_property
    def is_self_contained(self) -> bool:
        return is_self_contained(self._source)

    def has(self, name: str) -> bool:
        return name in self.classes

    @cached_property
    def classes(self) -> dict[str, type[Rules]]:
        return self._run()

    def run_again(self, kind: type[Rules]) -> type[Rules]:
        """The same game as another process would get it. What the file prints has been seen."""
        with redirect_stderr(io.StringIO()):
            return self._run().get(self._name_of(kind), kind)

    def _run(self) -> dict[str, type[Rules]]:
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
        found: dict[str, type[Rules]] = {}
        for kind in vars(module).values():
            if isinstance(kind, type) and issubclass(kind, Rules) and kind is not Rules:
                name = self._name_of(kind)
                if found.setdefault(name, kind) is not kind:
                    raise InputError(f"two games in {self.path} are called {name}. Rename one.")
        if not found:
            raise InputError(f"{self.path} has no game. Write a subclass of tablebase.Rules.")
        return found

    def _name_of(self, kind: type[Rules]) -> str:
        name = str(vars(kind).get("name", kind.__name__)).lower().replace("_", "-").strip("-")
        if (
            not re.fullmatch(_NAME, name)
            or re.search("-(nosym|proof(-.*)?)$", name)
            or len(name) > 100
        ):
            problem = "is not letters, digits and hyphens"
        elif registry.knows(name):
            problem = "belongs to a built-in game"
        else:
            return name
        raise InputError(
            f"the name '{words.echo(name)}' in {self.path} {problem}. "
            f'Give {kind.__name__} another: name = "my-game".'
        )

    def find(self, typed: str) -> str | None:
        """The name of the game that is meant. A file's only game also goes by the file's name."""
        spellings = {name.replace("-", ""): name for name in self.classes}
        if len(spellings) == 1 and not registry.knows(self.path.stem):
            spellings[_bare(self.path.stem)] = next(iter(self.classes))
        return spellings.get(_bare(typed))

    def failure(self, error: BaseException, place: str, line: int | None = None) -> InputError:
        """An exception from the user's code, with the last line of theirs that it passed."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
        detail = str(error)
        if isinstance(error, SyntaxError) and error.filename == str(self.path):
            lines = [error.lineno]
            detail = error.msg
        problem = type(error).__name__ + (f": {words.echo(detail)}" if detail else "")
        return self.fault(lines[-1] if lines else line, f"{problem.rstrip('.')}{place}")

    def fault(self, line: int | None, problem: str) -> InputError:
        return InputError(f"{self.path}{f', line {line}' if line else ''}: {problem}.")


def _bare(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())
