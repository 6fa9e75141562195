"""The record of an unfinished solve, from which the next run resumes."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError


class Journal:
    """One line of JSON per finished step. A step's files are checked before they are reused."""

    def __init__(self, folder: Path, recipe: dict[str, Any], restart: bool) -> None:
        """`recipe` holds everything that the work so far depends on."""
        self._path = folder / "journal.jsonl"
        self._steps: dict[str, Any] = {}
        with suppress(FileNotFoundError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that a crash cut short
                    self._steps.update(json.loads(line))
        earlier = self._steps.pop("recipe", None)
        if isinstance(earlier, dict) and earlier != recipe and not restart:
            differing = ", ".join(name for name in recipe if earlier.get(name) != recipe[name])
            raise InputError(
                f"the unfinished solve in {folder.parent} was begun under other settings "
                f"({differing or 'unknown ones'}), so it cannot resume. Add --force to start again."
            )
        if earlier != recipe:
            self._steps.clear()
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            self._append("recipe", recipe)

    @property
    def resuming(self) -> bool:
        return bool(self._steps)

    def get(self, step: str) -> Any:
        return self._steps.get(step)

    def record(self, step: str, outcome: Any) -> None:
        self._steps[step] = outcome
        self._append(step, outcome)

    def _append(self, step: str, outcome: Any) -> None:
        with self._path.open("a") as file:
            file.write("\n" + json.dumps({step: outcome}))
