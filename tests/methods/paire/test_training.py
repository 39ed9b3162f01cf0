from dataclasses import replace

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import causal_core as cc
from causal_core.cli.main import app
from causal_core.methods.paire.training import loop
from causal_core.methods.paire.training.muon import Muon
from causal_core.methods.paire.training.presets import PRESETS, Recipe
from causal_core.methods.paire.weights import SHIPPED, read_tensors, write_tensors

TINY = Recipe(steps=4, variables=(3, 5), rows=(50, 100), rounds=(1,), pairs_per_step=200)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def interrupt(progress):
        if progress.fraction == 0.75:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    whole, resumed, reports = tmp_path / "whole", tmp_path / "resumed", []
    loop.train(TINY, whole, "cpu")
    with pytest.raises(KeyboardInterrupt):
        loop.train(TINY, resumed, "cpu", interrupt)
    with pytest.raises(cc.InputError, match="other settings"):
        loop.train(replace(TINY, seed=1), resumed, "cpu")
    loop.train(TINY, resumed, "cpu", reports.append)
    assert [report.fraction for report in reports] == [0.75, 1]
    assert resumed.read_bytes() == whole.read_bytes()
    assert not loop.checkpoint_path(resumed).exists()


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_takes_the_steps_that_torchs_own_does(shape):
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    optimisers = Muon([ours], 0.1), torch.optim.Muon([theirs], weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn((3, *shape), generator=torch.Generator().manual_seed(0)):
        for matrix, optimiser in zip((ours, theirs), optimisers, strict=True):
            matrix.grad, optimiser.param_groups[0]["lr"] = gradient.clone(), 1.0
            optimiser.step()
    assert torch.allclose(ours, theirs, atol=0.05)


def test_the_papers_network_learns_without_statistics_at_a_small_size():
    paper = PRESETS["paper"]
    small = replace(paper.architecture, width=16, node_width=16, heads=1, node_layers=1, rows=50)
    recipe = replace(
        paper, architecture=small, steps=150, variables=(4, 4), rows=(50, 50), pairs_per_step=1300, learning_rate=1e-2
    )
    trainer = loop.Trainer(recipe, "cpu")
    for _ in range(recipe.steps):
        trainer.step()
    examples = loop.draw_batch(replace(recipe, pairs_per_step=30_000), np.random.default_rng(1))
    tables, dags = [each.table for each in examples], np.array([each.dag for each in examples])
    (answer,) = trainer.network.answers(tables, rounds=0)
    i, j = np.triu_indices(4, 1)
    predicted, adjacent = trainer.network.skeletons(answer)[:, i, j], dags[:, i, j] | dags[:, j, i]
    area_under_roc = np.mean(predicted[adjacent][:, None] > predicted[~adjacent])
    assert area_under_roc > 0.6


@pytest.mark.parametrize("preset", [name for name in PRESETS if name not in ("shipped", "short")])
def test_every_preset_gives_weights_that_discover_can_use(tmp_path, preset):
    recipe = replace(PRESETS[preset], steps=1, variables=(4, 4), rows=(50, 50), pairs_per_step=1)
    loop.train(recipe, tmp_path / "own", "cpu")
    data = cc.simulate(graph="chain", variables=3, rows=50)
    own = cc.discover(data, "paire", weights=str(tmp_path / "own"))
    assert len(own.ranking) == 6
    assert not np.allclose(own.ranking["score"], cc.discover(data, "paire").ranking["score"])


def test_the_command_trains_and_never_overwrites_a_file(tmp_path):
    command = ["train", "--out", str(tmp_path / "own"), "--steps", "1", "--seed", "7"]
    assert CliRunner().invoke(app, command).exit_code == 0
    assert read_tensors(tmp_path / "own")[1] == replace(PRESETS["shipped"], steps=1, seed=7)
    assert "already exists" in str(CliRunner().invoke(app, command).exception)


def test_the_shipped_weights_are_small_and_name_the_default_recipe():
    assert SHIPPED.stat().st_size < 10e6
    assert read_tensors(SHIPPED)[1] == PRESETS["shipped"]


def test_no_tensor_is_made_without_a_device():
    trainer = loop.Trainer(TINY, "cpu")
    examples = loop.draw_batch(TINY, np.random.default_rng(0))
    tables = [each.table for each in examples]
    with torch.device("meta"):
        loss = trainer.loss(list(trainer.network.answers(tables, 1)), examples, np.random.default_rng(0))
    assert loss.item() > 0


def test_a_file_that_is_not_usable_weights_is_refused(tmp_path):
    tensors, recipe = read_tensors(SHIPPED)
    (tmp_path / "text").write_text("a,b\n1,2\n")
    (tmp_path / "cut short").write_bytes(SHIPPED.read_bytes()[:50_000])
    write_tensors(tmp_path / "not numbers", {name: tensor * torch.nan for name, tensor in tensors.items()}, recipe)
    write_tensors(
        tmp_path / "other width", tensors, replace(recipe, architecture=replace(recipe.architecture, width=8))
    )
    write_tensors(tmp_path / "no rows", tensors, replace(recipe, architecture=replace(recipe.architecture, rows=0)))
    write_tensors(tmp_path / "no rounds", tensors, replace(recipe, rounds=()))
    loop.Trainer(TINY, "cpu").save(tmp_path / "checkpoint")
    for path in [*tmp_path.iterdir(), tmp_path / "absent", tmp_path]:
        with pytest.raises(cc.InputError, match="causal-explorer train"):
            cc.discover(cc.simulate(variables=3, rows=50), "paire", weights=str(path))
