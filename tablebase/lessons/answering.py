"""A named question's rows, with any columns that it adds to those of its SQL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..query import session
from ..query.questions import Question
from ..store.dataset import StoredDataset
from . import puzzles, refuting

Row = Sequence[Any]
Values = Mapping[str, int | str]


def needs_rules(values: Values) -> bool:
    """Whether SQL alone cannot even choose the rows."""
    return values.get("unique", puzzles.ONLY_WIN) != puzzles.ONLY_WIN


def for_sql(values: Values) -> Values:
    """Where the rules choose the rows, the SQL gives only their columns."""
    return {"limit": 0} if needs_rules(values) else values


def completed(
    folders: Sequence[StoredDataset],
    question: Question,
    values: Values,
    answer: tuple[Sequence[str], Iterable[Row]],
    memory: int | None,
) -> tuple[list[str], Iterator[Row]]:
    """Given the answer of the SQL, to the values of `for_sql`."""
    names, rows = answer
    if question.adds == "refutations":
        return [*names, *refuting.COLUMNS], refuting.with_refutations(folders, names, rows)
    if question.adds == "solutions":
        if needs_rules(values):
            rows = puzzles.listed(folders, values, memory)
        return [*names, *puzzles.COLUMNS], puzzles.with_solutions(folders, names, rows, values)
    return list(names), iter(rows)


@contextmanager
def answered(
    folders: Sequence[StoredDataset], question: Question, values: Values, memory: int | None
) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The names of the columns, and the rows, to be read inside the block."""
    with session.query(folders, question.sql, question.optional, for_sql(values), memory) as result:
        yield completed(folders, question, values, result.rows(), memory)
