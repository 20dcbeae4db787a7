"""The guards that are compiled for the signatures of busy functions."""

from pathlib import Path

import pytest

import gotool
from gotool.analysis.test.guards.specialised import Specialised


@pytest.mark.parametrize("arch", ["arm64", "ppc64", "ppc64le", "loong64"])
def test_they_keep_results_right_and_find_each_kind_of_fault(arch, go, monkeypatch):
    undone, undo = [], Specialised.undo
    monkeypatch.setattr(Specialised, "undo", lambda self: undone.append(self.get("calls")) or undo(self))
    monkeypatch.setattr("gotool.analysis.test.guards.doors._BUSY", 100)
    result = gotool.test(Path(__file__).with_name("busy"), arch=arch, hints="ignore unset: uninitialised", jobs=1)
    assert result.reports[0].output == "PASS\n"
    assert {each.function: (each.code, each.position.text.partition("// ")[2]) for each in result.errors} == {
        "addWords": ("out-of-bounds", "past the end"),
        "increment": ("out-of-bounds", "before the start"),
        "first": ("read-only", "to a string"),
        "second": ("out-of-bounds", "past the slice"),
    }
    assert len(undone) == 4
    assert min(undone) > 1000
    assert {each.name: each.calls for each in result.functions if each.calls != 3000} == {"addWords": 9000}
