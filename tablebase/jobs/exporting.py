"""`export`, and `report`: a dataset as one file for other tools, or for people."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import limits, progress, words
from ..errors import InputError
from ..exchange.choices import Choices
from ..machine import Workers
from ..show.output import Output
from ..store import schema
from ..store.dataset import StoredDataset
from .memory import allowed, memory_shares

if TYPE_CHECKING:
    from ..exchange.export import Batches, Export

_SUFFIXES = (".parquet", ".csv", ".duckdb", ".npz", ".tsv", ".json")


def export(
    folder: StoredDataset,
    output: Output,
    choices: Choices,
    threads: int | None,
    memory: str | int | None,
) -> None:
    folder.require_table()
    if output.suffix not in _SUFFIXES:
        raise InputError(f"end {output.path} in {words.listed(_SUFFIXES, 'or')}.")
    if choices.sample is not None and choices.sample < 1:
        raise InputError(f"--sample takes a number of positions from 1 up, not {choices.sample}.")
    if output.suffix == ".npz":
        if choices.edges:
            raise InputError("an .npz file has each position's moves as masks. Leave out --edges.")
        choices = replace(choices, best_moves=False)
    share, threads = memory_shares(memory, threads)

    from ..exchange.export import Export
    from ..exchange.training import training_arrays
    from ..play.bulk_prober import BulkProber
    from ..query.session import files_named, filtering
    from ..show import save

    where, source = choices.where, folder.rulebook.own
    output.check([source.path if source else None, *files_named(where or "")])
    with (
        BulkProber(folder.game(), [folder], share) as table,
        Workers(threads) as workers,
        nullcontext() if where is None else filtering(folder, where, share) as condition,
    ):
        rows = Export(table, choices, workers)
        batches = rows.batches(condition)
        if output.suffix == ".npz":
            save.save_arrays(output, training_arrays(table, rows.schema, batches, 2 * share))
        else:
            _save_rows(folder, output, choices, rows, batches, share)
    progress.say(f"Wrote {words.counted(rows.rows, 'row')} of {rows.name} to {output.path}.")


def _save_rows(
    folder: StoredDataset,
    output: Output,
    choices: Choices,
    rows: "Export",
    batches: "Batches",
    memory: int,
) -> None:
    from ..show import save
    from ..store import counts, stored

    manifest = folder.manifest
    meanings = {column.name: column.meaning for column in rows.columns}
    about = {name: getattr(manifest, name) for name in ("variant", "rules", "notation")}
    about |= {"symmetry": manifest.symmetry or "none", "export": json.dumps(asdict(choices))}
    if output.suffix == ".duckdb":
        save.save_database(output, rows.name, rows.schema, batches, about, meanings, memory)
        return
    described = rows.schema.with_metadata({**about, "columns": json.dumps(meanings)})
    if stored.count_type(folder) == schema.SMALL_COUNT:
        described = counts.narrowed(described, {"paths"})
    save.save(output, None, described, (batch.cast(described) for batch in batches))


def report(
    folders: Sequence[StoredDataset],
    asked: str,
    out: Path | None,
    force: bool,
    memory: str | int | None,
    puzzles: int | None,
    plies: int | None,
) -> Path:
    """`asked` is the name or the glob by which its queries can be run again."""
    name = folders[0].manifest.variant if len(folders) == 1 else "comparison"
    path = out or Path(f"{name}{'-puzzles' if puzzles else ''}.html")
    if plies is not None and not puzzles:
        raise InputError("--plies is the depth of puzzles. Add --puzzles, or leave it out.")
    if puzzles and (len(folders) > 1 or puzzles > limits.PUZZLES):
        raise InputError(f"a worksheet has up to {limits.PUZZLES} puzzles, of one dataset.")
    limit = allowed(memory)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page: end {path} in .html.")

    from ..report import page, template, worksheet

    output = Output(path, force or template.is_report(path))
    output.check()
    with output.draft() as draft:
        if puzzles:
            draft.write_bytes(worksheet.render(folders[0], puzzles, plies, limit).encode())
        else:
            draft.write_bytes(page.render(folders, asked, limit).encode())
    progress.say(f"Wrote {path}.")
    return path
