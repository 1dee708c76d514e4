"""Each job of tests/cases gets its answer from `edenscope run`."""

import pytest

from harness import cases, scoring
from harness.cli import edenscope_json

QUICK = "handle_pool"
CASES = cases.load()


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n == QUICK else pytest.mark.matrix) for n in CASES]
)
def test_case_gets_its_answer(name, tmp_path):
    report = edenscope_json("report", cases.run(CASES[name], tmp_path / "run").recording)
    score = scoring.score(CASES[name], report)
    assert not (score.cause or score.place or score.lever), (report["verdict"], score)
