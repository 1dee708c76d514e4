"""Each job of tests/cases gets its cause and lever through the plugin."""

import pytest

from harness import cases, scoring
from harness.cli import edenscope_json

pytestmark = pytest.mark.matrix

CASES = cases.load()


@pytest.mark.parametrize("name", CASES)
def test_case_gets_the_same_cause_through_the_plugin(name, tmp_path):
    report = edenscope_json("report", cases.through_plugin(CASES[name], tmp_path / "run"))
    score = scoring.score(CASES[name], report)
    assert not (score.cause or score.lever), (report["verdict"], score)
