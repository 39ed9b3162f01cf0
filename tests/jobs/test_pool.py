import os
import subprocess
import sys
import time
from concurrent.futures import wait
from contextlib import suppress

import psutil
import pytest

from causal_core.errors import InputError, JobError
from causal_core.jobs import pool as pool_module
from causal_core.jobs.pool import Pool
from tests.jobs import tasks

PATIENCE = 60


@pytest.fixture
def make_pool():
    pools = []
    yield lambda **settings: pools.append(Pool(**settings)) or pools[-1]
    for pool in pools:
        pool.shutdown()


def worker_of(job):
    """The process of a `wait_for` job, once it runs."""
    deadline = time.monotonic() + PATIENCE
    while job.work.progress is None:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return psutil.Process(int(job.work.progress.message))


def test_a_lone_job_gets_every_core_and_a_batch_task_gets_one(make_pool):
    lane = make_pool(cores=2).lane()
    assert lane.start(tasks.threads).result(PATIENCE) == 2
    assert lane.submit("tests.jobs.tasks:threads").result(PATIENCE) == 1


def test_a_job_shares_the_cores_with_another_visitors_but_not_with_its_owners_side_job(make_pool, tmp_path):
    pool = make_pool(cores=2)
    pool.lane("ann").start(tasks.wait_for, tmp_path / "never")
    assert [pool.lane(owner).start(tasks.threads).result(PATIENCE) for owner in ("ann", "bob")] == [2, 1]


def test_a_refusal_keeps_its_message_and_a_crash_is_named(make_pool):
    lane = make_pool(cores=1).lane()
    with pytest.raises(InputError, match="Too few rows"):
        lane.start(tasks.refuse).result(PATIENCE)
    with pytest.raises(JobError, match="ZeroDivisionError"):
        lane.start(tasks.divide_by_zero).result(PATIENCE)


def test_a_failed_warm_up_and_a_job_that_reads_its_input_leave_the_worker_running(make_pool):
    pool = make_pool(cores=1, warm_up=["tests.jobs.tasks:divide_by_zero"])
    worker = pool.lane().start("os:getpid").result(PATIENCE)
    assert pool.lane().start(tasks.read_input).result(PATIENCE) == ""
    assert pool.lane().start("os:getpid").result(PATIENCE) == worker


def test_cancel_stops_a_running_job_and_the_next_one_runs(make_pool, tmp_path):
    lane = make_pool(cores=1).lane()
    endless, following = lane.start(tasks.wait_for, tmp_path / "never"), lane.start(tasks.threads)
    worker = worker_of(endless)
    assert (endless.position, following.position) == (0, 1)
    assert endless.cancel()
    assert following.result(PATIENCE) == 1
    assert not worker.is_running()
    assert wait([endless], 0).done


def test_a_killed_worker_fails_only_its_own_job(make_pool, tmp_path):
    lane = make_pool(cores=2).lane()
    doomed, spared = (lane.start(tasks.wait_for, tmp_path / "go") for _ in range(2))
    worker_of(doomed).kill()
    with pytest.raises(JobError, match="stopped"):
        doomed.result(PATIENCE)
    (tmp_path / "go").touch()
    assert spared.result(PATIENCE)


def test_a_late_visitor_goes_before_the_rest_of_anothers_batch(make_pool, tmp_path, monkeypatch):
    monkeypatch.setattr(pool_module, "LONG_JOB_SECONDS", PATIENCE)
    pool = make_pool(cores=1)
    lane = pool.lane("early")
    batch = [lane.submit(tasks.wait_for, tmp_path / "go") for _ in range(4)]
    late = pool.lane("late").start(tasks.now)
    assert late.position == 1
    (tmp_path / "go").touch()
    assert batch[0].result(PATIENCE) < late.result(PATIENCE) < batch[1].result(PATIENCE)


def test_long_jobs_on_every_core_do_not_block_the_room(make_pool, tmp_path, monkeypatch):
    monkeypatch.setattr(pool_module, "LONG_JOB_SECONDS", 0.1)
    pool = make_pool(cores=2, per_owner=2)
    greedy = [pool.lane("greedy").start(tasks.wait_for, tmp_path / "never") for _ in range(5)]
    assert pool.lane("modest").start(tasks.now).result(PATIENCE)
    assert [job.position for job in greedy] == [0, 0, 1, 2, 3]


def test_shared_work_is_done_once_and_one_visitor_cannot_cancel_it_for_another(make_pool, tmp_path):
    pool = make_pool(cores=2)
    first, second = (pool.lane(name).start(tasks.wait_for, tmp_path / "go", share="key") for name in "ab")
    worker_of(first)
    first.cancel()
    (tmp_path / "go").touch()
    assert second.result(PATIENCE) == pool.lane("c").start(tasks.now, share="key").result(PATIENCE)


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import time; from causal_core.jobs.pool import Pool; lane = Pool().lane(); "
        "print(lane.start('os:getpid').result(), flush=True); time.sleep(100)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        assert worker.pid not in (parent.pid, os.getpid())
        parent.kill()
    deadline = time.monotonic() + PATIENCE
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)
