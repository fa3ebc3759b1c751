"""One small warehouse of the fault-injection benchmark."""

import pytest

from benchmarks.faults import trials
from benchmarks.faults.incidents import KINDS

SMALL_AND_ON_SQLITE = 14


@pytest.mark.thorough
def test_nine_faults_in_ten_are_named_first(tmp_path, monkeypatch):
    monkeypatch.delenv("LINEAL_STORE", raising=False)
    trial = trials.run(SMALL_AND_ON_SQLITE, KINDS, tmp_path / "dwh", alarms=False)
    assert [each.kind for each in trial.verdicts] == list(KINDS)
    assert len([each for each in trial.verdicts if each.rank != 1]) <= 1
