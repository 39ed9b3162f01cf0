import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data.dataset import as_dataset
from causal_core.io.text import Upload
from causal_core.jobs.pool import Pool
from causal_core.ui import visitors, workspace
from causal_core.ui.visitors import Visitors
from causal_core.ui.workspace import public_key


def test_an_idle_workspace_expires_and_an_active_one_stays():
    room = Visitors(Pool(), local=False)
    for name in ("idle", "active"):
        room.workspace(name).use_data(cc.simulate())
    room.workspace("idle").last_seen -= visitors.IDLE_SECONDS + 1
    room.tidy()
    assert room.workspace("idle").project.data is None
    assert room.workspace("active").project.data is not None


def test_a_refused_table_or_project_leaves_the_work_as_it_was(monkeypatch):
    monkeypatch.setattr(workspace, "ROOM_BYTES_PER_VISITOR", 1_000_000)
    visitor, small = Visitors(Pool(), local=False).workspace("a"), cc.simulate()
    visitor.use_data(small)
    with pytest.raises(cc.InputError, match="1 MB"):
        visitor.use_data(cc.simulate(rows=20_000))
    with pytest.raises(cc.InputError, match="damaged"):
        visitor.open(Upload("work.causal", b"PK"))
    assert visitor.project.data is small


def test_a_full_room_refuses_more_and_drops_nothing(monkeypatch):
    monkeypatch.setattr(workspace, "ROOM_BYTES_PER_VISITOR", 200_000)
    visitor = Visitors(Pool(), local=False).workspace("a")
    for seed in (1, 2):
        visitor.use_data(cc.simulate(seed=seed))
    with pytest.raises(cc.InputError, match="Delete a data set"):
        visitor.use_data(cc.simulate(seed=3))
    before = visitor.project.data
    with pytest.raises(cc.InputError, match="Delete a data set"), visitor.revising() as project:
        project.revise_data(cc.simulate(rows=3000))
    assert (len(visitor.project.entries), visitor.project.data) == (2, before)
    with pytest.raises(cc.InputError, match="weights"):
        visitor.discover({"paire": {"weights": "own.safetensors"}})


def test_a_scenario_is_listed_once_but_never_inherits_knowledge():
    visitor = Visitors(Pool(), local=False).workspace("a")
    for _ in range(2):
        visitor.use_data(cc.simulate())
    assert len(visitor.project.entries) == 1
    visitor.project.knowledge = known = cc.Knowledge(required=[("X1", "X2")])
    visitor.use_data(cc.simulate())
    assert [entry.knowledge for entry in visitor.project.entries] == [known, None]


def test_only_public_data_is_shared_between_visitors():
    assert public_key(cc.simulate(seed=1), "paire") == public_key(cc.simulate(seed=1), "paire")
    assert public_key(cc.simulate(seed=1), "paire") != public_key(cc.simulate(seed=2), "paire")
    assert public_key(as_dataset(pd.DataFrame(np.eye(20, 5))), "paire") is None
    assert public_key(cc.prepare(cc.load_example("sachs"), log=True), "paire") is None
