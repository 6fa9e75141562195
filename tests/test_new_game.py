"""The game that the manual builds, added to a copy of the project as the manual says."""

import re

import pytest

from .helpers import ROOT, copy_project, pytest_in


@pytest.mark.slow
def test_a_game_takes_one_file_and_its_twin(tmp_path):
    copy_project(tmp_path)
    page = (ROOT / "docs" / "compiled-game.md").read_text()
    files = re.findall(r"Save it as `(.*?)`.*?^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert len(files) == 2
    for path, source in files:
        (tmp_path / path).write_text(source)
    report = pytest_in(tmp_path, "-m", "slow or not slow", "-k", "treblecross")
    assert re.search(r" \d\d passed, \d+ deselected in", report.splitlines()[-1]), report
    assert "failed" not in report.splitlines()[-1], report
