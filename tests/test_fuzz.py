"""Sound inputs, spoilt at random, through every parser."""

import importlib.util
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .fuzz import TARGETS
from .helpers import ROOT

PIECES = [*"\0\x1b\n\r\t ,;:/|-.\"'[]{}\\09xXoO²٣İß\u2028", "", "9" * 5000, "null", "1e999", "-1"]


@st.composite
def spoilt(draw, seeds):
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(0, 3))):
        at, piece = draw(st.integers(0, len(data))), st.sampled_from(PIECES).map(str.encode)
        data = data[:at] + draw(piece | st.binary()) + data[at + draw(st.integers(0, 2)) :]
    return data


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=100)
@given(data=st.data())
def test_an_answer_or_one_line_of_error(name, data):
    check, seeds = TARGETS[name]
    check(data.draw(spoilt(sorted(seeds()))))


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(PIECES)
)
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@given(data=st.data())
def test_a_manifest_with_any_value_anywhere(data):
    check, seeds = TARGETS["manifests"]
    content = json.loads(data.draw(st.sampled_from(sorted(seeds()))))
    parts = [content, content["start"], content["needs"], *content["files"]]
    part = data.draw(st.sampled_from(list(filter(None, parts))))
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(SCALARS | JSON)
    check(json.dumps(content).encode())


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("atheris"), reason="needs the extra `fuzz`")
@pytest.mark.parametrize("name", TARGETS)
def test_a_coverage_guided_run(name, tmp_path):
    # A child's peak memory starts at its parent's, so a shell stands between.
    command = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-m", "tests.fuzz", name]
    command.append("-max_total_time=20")
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr[-2000:]).decode(errors="replace")
    assert b"Done " in done.stderr
