"""The examples in the README and the manual run, and print what they show."""

import doctest
import re
import shlex

import pytest

from tablebase.store import schema

from .helpers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMPILE_MUCH = ("chances.md", "chess.md", "scores.md")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name in COMPILE_MUCH))
        for page in PAGES
        if blocks(page, language)
    ]
    return pytest.mark.parametrize("page", pages)


@pages_with("console")
def test_commands(page, cli, copy_of, tmp_path, monkeypatch):
    copy_of("tictactoe").parent.rename(tmp_path / "artifacts")
    monkeypatch.delenv("TABLEBASE_DIR")
    monkeypatch.chdir(tmp_path)
    for name, source in zip(
        re.findall(r"Save it as `(.*)`", page.read_text()), blocks(page, "py"), strict=True
    ):
        (tmp_path / name).write_text(source)
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        if command.startswith("cat "):
            (tmp_path / command.split()[1]).write_text(shown)
            continue
        outcome = cli(*shlex.split(command)[1:])
        assert outcome.code == 0, outcome.err
        assert doctest.OutputChecker().check_output(shown, outcome.out, doctest.ELLIPSIS), (
            outcome.out
        )


@pages_with("python")
def test_python(page, library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\n".join(blocks(page, "python"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted
    assert not result.failed


def test_the_format_page_has_every_column():
    page = (ROOT / "docs" / "format.md").read_text()
    for column in (
        *schema.FULL,
        schema.PASS_VALUE,
        schema.PASS_KEY,
        *schema.CLOCK,
        *schema.PLIES,
        *schema.OPENINGS,
        *schema.PROOF,
    ):
        assert f"| `{column.name}` | {column.type} | {column.meaning} |" in page


def test_links_lead_somewhere():
    links = [
        p.parent / to for p in PAGES for to in re.findall(r"\]\(([\w/.-]+)[)#]", p.read_text())
    ]
    due = [*PAGES[1:], *(ROOT / "docs").glob("*.png"), *(ROOT / "docs").glob("*.svg")]
    assert {link.resolve() for link in links} == {page.resolve() for page in due}
