"""The pool's end of one worker process."""

import os
import pickle
import subprocess
import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

from causal_core.errors import JobError
from causal_core.jobs.compute import THREADS_VARIABLE
from causal_core.jobs.job import Work
from causal_core.jobs.worker import send


class WorkerProcess:
    """A fresh interpreter rather than multiprocessing's, which would run the caller's script again."""

    def __init__(self, warm_up: Sequence[str]) -> None:
        # OpenMP's idle threads spin for milliseconds by default, which starves the job on the next core.
        environment = {
            "GOMP_SPINCOUNT": "10000",
            **os.environ,
            "PYTHONPATH": os.pathsep.join(sys.path),
            THREADS_VARIABLE: "0",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "causal_core.jobs.worker", *warm_up],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            # Ctrl-C is the parent's to handle. Windows ignores the first of these, and only it has the second.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.last_owner: Hashable = None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, work: Work, threads: int) -> tuple[str, Any]:
        """Wait for ("result", value) or ("error", exception)."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies and work.call
        self.last_owner = work.owner
        try:
            send(requests, pickle.dumps((*work.call, threads), pickle.HIGHEST_PROTOCOL))
            while (reply := pickle.load(replies))[0] == "progress":
                work.record(reply[1])
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            return "error", JobError("The job's process was stopped, perhaps for lack of memory. Run it again.")
        except Exception as error:  # A call that cannot be pickled must fail its job, not hang it.
            self.close()
            return "error", error
        return reply

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
