"""A job on the page: its place in the queue, its progress, Cancel, and how it ended."""

from collections.abc import Callable
from concurrent import futures
from typing import Any

import streamlit as st

from causal_core.jobs.job import Job
from causal_core.ui.components import show_error
from causal_core.ui.text import markdown_safe

POLL_SECONDS = 0.4
QUICK_JOB_SECONDS = 0.25


def job_result(job: Job | None, label: str, forget: Callable[[], object] | None = None) -> Any | None:
    """The job's result. Without one it shows the progress, and reruns the page at the end, or says what happened.

    With `forget`, which makes the page start the job anew, a failure comes with a button.
    """
    if job is None:
        return None
    futures.wait([job], QUICK_JOB_SECONDS)
    if not job.done():
        _watch(job, label)
    elif job.succeeded:
        return job.result()
    else:
        show_failure(job, label)
        if forget and st.button("Try again", key=f"again {label}"):
            forget()
            st.rerun()
    return None


def show_failure(job: Job, label: str) -> None:
    if job.cancelled():
        st.warning(f"{markdown_safe(label)} was cancelled, so there is no result.")
    elif error := job.exception():
        show_error(error)


@st.fragment(run_every=POLL_SECONDS)
def _watch(job: Job, label: str) -> None:
    if job.done():
        st.rerun()
    progress_bar(job, label)
    if st.button("Cancel", key=f"cancel {label}"):
        job.cancel()
        st.rerun()


def progress_bar(job: Job, label: str) -> None:
    progress = job.work.progress
    fraction = min(max(progress.fraction, 0.0), 1.0) if progress else 0.0
    if position := job.position:
        status = f"waiting, number {position} in the queue"
    elif progress is None:
        status = "starting"
    elif fraction < 0.05 or job.seconds_running < 2:
        status = progress.message
    else:
        status = f"{progress.message} · about {duration(job.seconds_running * (1 - fraction) / fraction)} left"
    st.progress(fraction, markdown_safe(f"{label}: {status}"))


def duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
