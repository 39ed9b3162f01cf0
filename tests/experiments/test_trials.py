import json
from concurrent.futures import Executor, Future

import pytest

from causal_core.errors import InputError, JobError
from causal_core.experiments.trials import run_trials

TRIALS = [{"number": number} for number in range(5)]


class Squares:
    """A trial function that remembers its calls."""

    def __init__(self, failing=None):
        self.calls, self.failing = [], failing or {}

    def __call__(self, number):
        self.calls.append(number)
        if number in self.failing:
            raise self.failing[number]
        return {"square": number**2}


def test_each_result_is_on_disk_before_the_next_trial_starts(tmp_path):
    journal = tmp_path / "new folder" / "results.jsonl"
    for count, record in enumerate(run_trials(Squares(), TRIALS, journal=journal), 1):
        lines = journal.read_text().splitlines()
        assert len(lines) == count and json.loads(lines[-1]) == record


@pytest.mark.parametrize("kept_of_third_line", [0, 1, 15, 30])
def test_a_line_cut_short_is_the_only_work_repeated(tmp_path, kept_of_third_line):
    journal = tmp_path / "results.jsonl"
    whole = list(run_trials(Squares(), TRIALS, journal=journal))
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(lines[:2]) + lines[2][:kept_of_third_line])

    function = Squares()
    assert list(run_trials(function, TRIALS, journal=journal)) == whole
    assert function.calls == [2, 3, 4]
    assert journal.read_text() == "".join(lines)


def test_failures_are_recorded_and_only_a_crash_is_tried_again(tmp_path):
    journal = tmp_path / "results.jsonl"
    failing = Squares({1: InputError("Too few rows."), 3: MemoryError()})
    failures = [record.get("failure") for record in run_trials(failing, TRIALS, journal=journal)]
    assert failures == [None, "Too few rows.", None, "MemoryError", None]

    for expected_calls in ([3], []):
        function = Squares()
        records = list(run_trials(function, TRIALS, journal=journal))
        assert function.calls == expected_calls
        assert sorted(record.get("square", -1) for record in records) == [-1, 0, 4, 9, 16]


@pytest.mark.parametrize("content", ["my thesis", "a,b\n1,2\n", '{"settings": {"number": 0}, oops\n'])
def test_a_file_that_is_no_journal_is_left_untouched(tmp_path, content):
    journal = tmp_path / "results.jsonl"
    journal.write_text(content)
    with pytest.raises(InputError, match="not the results of a sweep"):
        list(run_trials(Squares(), TRIALS, journal=journal))
    assert journal.read_text() == content


def test_a_lost_cluster_does_not_look_like_a_finished_sweep():
    class Lost(Executor):
        def submit(self, function, **settings):
            future = Future()
            future.cancel()
            future.set_running_or_notify_cancel()
            return future

    with pytest.raises(JobError, match="5 runs to go"):
        list(run_trials(Squares(), TRIALS, Lost()))
