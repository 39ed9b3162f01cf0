import numpy as np
import pytest
import torch
from scipy import stats

from causal_core.diffusion.denoiser import Denoiser
from causal_core.diffusion.sampler import reverse_flow, reverse_process
from causal_core.diffusion.schedule import Schedule

SCHEDULE = Schedule.linear()


def seeded():
    return torch.Generator().manual_seed(0)


def test_one_jump_has_the_moments_of_many_small_steps():
    mean, variance = 1.0, 0.0
    for beta in SCHEDULE.beta[:300].tolist():
        mean, variance = mean * (1 - beta) ** 0.5, variance * (1 - beta) + beta
    step, one, zero = torch.tensor(299), torch.tensor(1.0), torch.tensor(0.0)
    assert SCHEDULE.add_noise(one, step, zero) == pytest.approx(mean, rel=1e-5)
    assert SCHEDULE.add_noise(zero, step, one) ** 2 == pytest.approx(variance, rel=1e-5)


@pytest.mark.parametrize("index", [1, 40, 700])
def test_the_posterior_is_what_bayes_rule_gives_on_a_grid(index):
    step, clean, noise = torch.tensor(index), torch.tensor(0.7), torch.tensor(-1.2)
    noisy, beta = SCHEDULE.add_noise(clean, step, noise).item(), SCHEDULE.beta[index].item()
    grid = np.linspace(noisy - 2, noisy + 2, 40_001)
    weight = stats.norm.pdf(grid, 0.7 * SCHEDULE.signal[index - 1].item(), SCHEDULE.spread[index - 1].item())
    weight *= stats.norm.pdf(noisy, (1 - beta) ** 0.5 * grid, beta**0.5)
    mean = np.average(grid, weights=weight)
    assert SCHEDULE.posterior_mean(clean, step, noise) == pytest.approx(mean, abs=1e-5)
    assert SCHEDULE.variance[index] == pytest.approx(np.average((grid - mean) ** 2, weights=weight), rel=1e-3)


def test_a_term_of_the_loss_is_the_divergence_between_two_reverse_steps():
    step, means = torch.tensor(25), torch.tensor([0.3, 0.31])
    true, model = (torch.distributions.Normal(mean, SCHEDULE.variance[step].sqrt()) for mean in means)
    divergence = torch.distributions.kl_divergence(true, model).item()
    assert SCHEDULE.loss(*means, step) == pytest.approx(divergence, rel=1e-4)


def two_modes(noisy, step):
    """The exact velocity for an even mixture of N(-1, 0.3²) and N(1, 0.3²)."""
    signal, spread = SCHEDULE.signal[step], SCHEDULE.spread[step]
    variance = (0.3 * signal) ** 2 + spread**2
    noise = spread * (noisy - signal * torch.tanh(signal * noisy / variance)) / variance
    return (noise - spread * noisy) / signal


@pytest.mark.parametrize("few_steps", [False, True])
def test_the_reverse_process_of_an_exact_denoiser_gives_its_distribution(few_steps):
    generator = seeded()
    start = torch.randn(1, 5000, generator=generator)
    if few_steps:
        drawn = reverse_flow(two_modes, SCHEDULE, start)
    else:
        drawn = reverse_process(two_modes, SCHEDULE, start, generator)
    fit = stats.kstest(drawn[0], lambda x: (stats.norm.cdf(x, -1, 0.3) + stats.norm.cdf(x, 1, 0.3)) / 2)
    assert fit.statistic < 0.025


def test_a_trained_denoiser_reproduces_each_variables_own_skew():
    generator = seeded()
    skewed = torch.tensor(stats.zscore(np.random.default_rng(0).gumbel(size=4000)), dtype=torch.float32)
    clean, denoiser = torch.stack([skewed, -skewed]), Denoiser(SCHEDULE, 2, generator, width=16)
    optimiser = torch.optim.Adam(denoiser.parameters(), 0.01)
    for left in np.linspace(1, 0, 200):
        optimiser.param_groups[0]["lr"] = 0.03 * left
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(
            *denoiser.quiz(clean[:, torch.randint(4000, (512,), generator=generator)], generator)
        ).backward()
        optimiser.step()
    drawn = reverse_flow(denoiser, SCHEDULE, torch.randn(2, 20_000, generator=generator))
    assert stats.skew(drawn, axis=1) == pytest.approx(stats.skew(clean, axis=1), abs=0.3)
