"""Each hand-derived formula against an independent calculation."""

import numpy as np
import pytest
import torch
from scipy import optimize, stats

from causal_core.diffusion.radial import RadialDenoiser
from causal_core.diffusion.schedule import Schedule
from causal_core.methods.d3pm import joint, mechanism, review
from causal_core.methods.d3pm.mechanism import CHANNELS, encode, lead_with
from causal_core.methods.d3pm.noise import NoiseModel
from causal_core.methods.d3pm.published import cycle_penalty, strongest_dag
from causal_core.methods.d3pm.targets import Observed, Targets
from causal_core.stats.batched import COLUMN_COST, regress

ROWS = 600


@pytest.fixture(scope="module")
def denoiser():
    return RadialDenoiser("cpu", torch.float64)


def gain(denoiser, values, context=None):
    objective = denoiser.objective(values[None], torch.ones_like(values)[None, None] if context is None else context)
    return denoiser.gain(objective, objective.solve()).item()


@pytest.fixture
def channels():
    values = np.random.default_rng(0).normal(size=(ROWS, 3)) @ np.triu(np.ones((3, 3)))
    return encode(values, np.zeros(3), "cpu").double()


def fit_on(design, target):
    return regress(design[None], target[None], torch.tensor([float(len(design))], dtype=torch.float64))


def loss_by_least_squares(design, target):
    squares = np.linalg.lstsq(design.numpy().T, target.numpy())[1].item()
    return ROWS / 2 * np.log(squares / (ROWS - len(design))) + COLUMN_COST * len(design)


def test_a_variables_channels_are_centred_and_orthonormal(channels):
    assert channels.mean(2).abs().max() < 1e-5
    assert torch.allclose(channels @ channels.mT / ROWS, torch.eye(CHANNELS).double(), atol=1e-4)


def test_a_column_with_three_values_has_one_curve_besides_the_line():
    column = stats.zscore(np.random.default_rng(0).integers(3, size=(ROWS, 1)))
    assert encode(column, np.zeros(1), "cpu")[0].any(1).tolist() == [True, True] + [False] * (CHANNELS - 2)


def test_a_learned_curve_becomes_the_second_channel(channels):
    weights = np.zeros(CHANNELS - 1)
    weights[:5] = [0.2, -0.4, 0.4, 0, 0.8]
    curve = torch.tensor(weights) @ channels[0, 1:]
    lead_with(channels, np.outer(weights, weights)[None])
    assert abs(curve @ channels[0, 1]) / ROWS == pytest.approx(1, abs=1e-4)
    assert torch.allclose(channels[0] @ channels[0].T / ROWS, torch.eye(CHANNELS).double(), atol=1e-4)


def test_score_and_wald_tests_give_what_refitting_gives(channels):
    target, held, other = channels[2, 0], channels[0, :3], channels[1]
    refitted = [loss_by_least_squares(torch.cat([held, other[:width]]), target) for width in range(6)]
    added = review.widening(fit_on(held, target), other[None, None].clone())[0, 0, :5]
    assert added.tolist() == pytest.approx([refitted[0] - loss for loss in refitted[1:]], abs=1e-4)
    places = review.places_of(torch.tensor([[3, 5]]))
    removed = review.narrowing(fit_on(torch.cat([held, other[:5]]), target), places)[0, 1, :5]
    assert removed.tolist() == pytest.approx([refitted[5] - loss for loss in refitted[4::-1]], abs=1e-4)


def test_a_bent_fits_design_is_the_derivative_of_its_prediction(channels):
    design = torch.cat([channels[0, :2], channels[1, :2]])
    target = (design[0] + design[2]).sin() + 0.1 * channels[2, 5]
    fit = mechanism.bend(fit_on(design, target - target.mean()), (target - target.mean())[None])

    def predict(weights):
        return weights[4:] @ mechanism._bumps((weights[:4] @ design)[None], fit.present)[0][0]

    step = 1e-6 * torch.eye(fit.weights.shape[1]).double()
    numeric = torch.stack([predict(fit.weights[0] + nudge) - predict(fit.weights[0] - nudge) for nudge in step]) / 2e-6
    assert torch.allclose(fit.design[0], numeric, atol=1e-5)
    assert fit.residual.std() < 0.11


@pytest.mark.parametrize("noise", [stats.norm, stats.gumbel_r, stats.laplace])
def test_the_denoisers_gain_is_the_noises_distance_from_normal(denoiser, noise):
    """With an ideal denoiser, Eq. 33 is the entropy plus a constant."""
    values = stats.zscore(noise.ppf((np.arange(20_000) + 0.5) / 20_000))
    negentropy = stats.norm(scale=noise.std()).entropy() - noise.entropy()
    assert gain(denoiser, torch.tensor(values)) / len(values) == pytest.approx(negentropy, abs=0.012)


def test_the_denoisers_gain_is_the_fall_in_eq_33_under_the_best_denoiser(denoiser):
    """Two modes have an exact denoiser, whose loss is sampled here at every step."""
    generator, schedule, apart, spread = torch.Generator().manual_seed(0), Schedule.linear(), 0.8, 0.6
    noise, within, side = torch.randn(3, 1000, 1000, generator=generator)
    clean, step = apart * side.sign() + spread * within, torch.arange(1000)[:, None]
    noisy, signal, added = schedule.add_noise(clean, step, noise), schedule.signal[step], schedule.spread[step]
    variance = (spread * signal) ** 2 + added**2
    guess = added * (noisy - apart * signal * torch.tanh(apart * signal * noisy / variance)) / variance

    def bound(velocity):
        guessed_clean, guessed_noise = schedule.separate(noisy, step, velocity)
        predicted = schedule.posterior_mean(guessed_clean, step, guessed_noise)
        return schedule.loss(schedule.posterior_mean(clean, step, noise), predicted, step).mean(1).sum().item()

    fall = bound(torch.zeros_like(noisy)) - bound((guess - added * noisy) / signal)
    assert gain(denoiser, clean.flatten().double()) / 1e6 == pytest.approx(fall, rel=0.15)


def test_the_pull_is_the_gradient_of_the_diffusion_loss(denoiser):
    rng = np.random.default_rng(0)
    values = torch.tensor(stats.zscore(rng.gumbel(size=20_000)))
    weights = denoiser.objective(values[None], torch.ones_like(values)[None, None]).solve()
    for nudge in (values.tanh() / 100, values.cos() / 100):
        high, low = ((moved.square().sum() / 2 - gain(denoiser, moved)) for moved in (values + nudge, values - nudge))
        assert (denoiser.pull(values[None], weights) @ nudge).item() == pytest.approx((high - low) / 2, abs=0.5)


def test_a_skew_that_flips_shows_only_to_a_denoiser_that_sees_the_context(denoiser):
    rng = np.random.default_rng(0)
    side = torch.tensor(rng.choice([-1.0, 1.0], 4000))
    skewed = torch.tensor(stats.zscore(rng.gumbel(size=4000)))
    seeing = gain(denoiser, side * skewed, torch.stack([side > 0, side < 0]).double()[None])
    assert seeing == pytest.approx(gain(denoiser, skewed), rel=0.05)
    assert gain(denoiser, side * skewed) < seeing / 2


def test_a_tied_targets_loss_is_the_best_ordered_probits():
    cause, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    rating = np.round(1.5 * cause + noise).clip(-1, 2)
    observed = Targets.of(rating[:, None], np.zeros(1), None, "cpu").observed([0], torch.float64)
    fit = regress(torch.tensor(np.array([[cause, np.ones(ROWS)]])), observed.values, torch.zeros(1))
    trained = NoiseModel(ROWS, fit.weights, np.random.default_rng(0)).train("sum", fit, observed, torch.tensor([False]))

    def loss(weights):
        low, high = stats.norm.cdf(observed.bounds[0].numpy(), weights[0] * cause + weights[1], np.exp(weights[2]))
        return -np.log(high - low + 1e-300).sum()

    assert trained.loss.item() == pytest.approx(optimize.minimize(loss, [0.5, 0, 0]).fun, abs=0.05)


def test_the_joint_decoder_follows_the_gradient_of_its_marginal_likelihood(channels, monkeypatch):
    monkeypatch.setattr(joint, "RIDGES", (0.1,))
    parents, centres = channels[None, :2, 0], torch.arange(30)
    target = parents.prod(1).tanh() + 0.3 * channels[2, 3]
    target -= target.mean()
    observed, scales = Observed(target, torch.ones_like(target[:, :1]), None), torch.tensor([[0.4, 0.7]]).double()
    slopes = joint._gradient(*joint.join(parents, observed, scales, centres), parents * scales[..., None], centres)
    for slope, nudge in zip(slopes[0], 1e-2 * torch.eye(2).double(), strict=True):
        high, low = (joint.join(parents, observed, scales * step.exp(), centres)[0].loss for step in (nudge, -nudge))
        assert slope.item() == pytest.approx((high - low).item() / 2e-2, rel=1e-2)


def test_only_a_cycle_is_penalised_and_its_weakest_edge_goes():
    chain = torch.diag(torch.tensor([3.0, 1.0]), 1)
    loop = chain + torch.diag(torch.tensor([2.0]), -2)
    assert cycle_penalty(chain) == 0
    assert cycle_penalty(loop) > 1
    assert np.argwhere(strongest_dag(loop.numpy(), 0.5)).tolist() == [[0, 1], [2, 0]]
