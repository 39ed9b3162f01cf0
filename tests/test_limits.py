"""Input past a limit is refused before its memory is taken."""

import gzip
import subprocess
import sys

import pytest

from causal_core.io.text import MAX_BYTES

# The cap is set after the imports, and leaves far less room than any of these inputs would fill.
UNDER_A_CAP = """
import resource, sys, psutil, pandas as pd, causal_core as cc
cc.discover, cc.simulate, cc.read_data("small.csv")
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 400_000_000,) * 2)
for attempt in sys.argv[1:]:
    try:
        eval(attempt)
    except cc.InputError as refusal:
        print(refusal)
"""
REFUSALS = {
    "cc.read_data('huge.csv')": "limit of 1,000 MB",
    "cc.read_data('packed.csv.gz')": "limit of 1,000 MB",
    "cc.read_data('tall.csv')": "limit is 5,000,000",
    "cc.simulate(variables=5000, rows=1_000_000)": "50,000,000",
    "cc.discover(cc.simulate(variables=2000, edges_per_variable=0, rows=30), 'paire')": "at most 1,000 variables",
}


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")
def test_each_limit_refuses_under_a_memory_cap(tmp_path):
    (tmp_path / "small.csv").write_text("a,b\n1,2\n3,5\n")
    (tmp_path / "tall.csv").write_text("a,b\n" + "1,2\n" * 5_000_100)
    (tmp_path / "packed.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2_500_000) * 110)
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    ended = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *REFUSALS], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    for message, limit in zip(ended.stdout.splitlines(), REFUSALS.values(), strict=True):
        assert limit in message
