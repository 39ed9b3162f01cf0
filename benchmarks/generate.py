"""The figures of docs/generate.md.

python -m benchmarks.generate simulator|peer|speed|slider|memory [--seeds 5]

`peer` needs DoWhy, and the public data sets beside the checkout.
"""

import argparse
import itertools
import pickle
import warnings

import numpy as np
import pandas as pd

import causal_core as cc
from benchmarks.yardstick import DATA, fresh_seeds, peak_gb, timed
from causal_core.evaluate.fidelity import two_sample_score
from causal_core.generate.interventions import what_if
from causal_core.graphs.paths import reachable
from causal_core.simulation.mechanisms import MECHANISMS
from causal_core.simulation.noise import NOISES
from causal_core.ui.links import link_query

TRAINING_ROWS = 2_000


def widest_causes(graph, count=3):
    return sorted(graph.nodes, key=lambda name: -len(reachable(graph.children, [name])))[:count]


def simulator(options):
    """Accuracy against held-out rows, and the error of the descendants' means under `do`."""
    rows = []
    for mechanism, noise, seed in itertools.product(MECHANISMS, NOISES, options.seeds):
        scenario = {"variables": 20, "mechanism": mechanism, "noise": noise, "seed": seed}
        data = cc.simulate(**scenario, rows=2 * TRAINING_ROWS)
        training, held_out = data.frame[:TRAINING_ROWS], data.frame[TRAINING_ROWS:]
        model, errors = cc.fit_model(training, data.truth, seed=seed), []
        for cause, quantile in zip(widest_causes(data.truth), (0.9, 0.1, 0.7), strict=True):
            do = {cause: float(training[cause].quantile(quantile, interpolation="lower"))}
            difference = model.sample(10_000, do=do).mean() - cc.simulate(**scenario, rows=10_000, do=do).frame.mean()
            errors += list((difference / training.std())[sorted(reachable(data.truth.children, [cause]))].abs())
        accuracy = two_sample_score(held_out, model.sample(len(held_out), seed=seed), seed).accuracy
        rows.append(scenario | {"accuracy": accuracy, "do_error": np.mean(errors)})
    table = pd.DataFrame(rows)
    print(table.pivot_table("accuracy", "mechanism", "noise").round(3))
    print(table.groupby("mechanism")[["accuracy", "do_error"]].agg(["mean", "max"]).round(3))


def peer(options):
    """Fit on half of the rows and draw 10,000, beside DoWhy-GCM with automatic mechanisms."""
    from dowhy import gcm

    gcm.config.disable_progress_bars()

    def ours(training, graph):
        return cc.fit_model(training, graph).sample(10_000)

    def dowhy(training, graph):
        model = gcm.StructuralCausalModel(graph.to_networkx())
        gcm.auto.assign_causal_mechanisms(model, training)
        gcm.fit(model, training)
        return gcm.draw_samples(model, 10_000)

    warm_up = cc.simulate(rows=200, variables=3)
    for generator in (ours, dowhy):
        generator(warm_up.frame, warm_up.truth)
    rows = []
    for name in ("sachs_obs", "chamber_lt", "auto-mpg"):
        frame, truth = pd.read_csv(next((DATA / name).glob("data.csv*"))), DATA / name / "truth.csv"
        graph = cc.read_graph(truth) if truth.exists() else cc.discover(frame, "order").graph
        for seed, generator in itertools.product(options.seeds, (ours, dowhy)):
            shuffled, half = frame.sample(frac=1, random_state=seed), len(frame) // 2
            generated, seconds = timed(generator, shuffled[:half], graph)
            accuracy = two_sample_score(shuffled[half:], generated, seed).accuracy
            rows.append({"data": name, "generator": generator.__name__, "accuracy": accuracy, "seconds": seconds})
    print(pd.DataFrame(rows).groupby(["data", "generator"]).mean().round(3))


def speed(options):
    """Seconds at 20 variables, after one fit has loaded the libraries."""
    cc.fit_model(warm_up := cc.simulate(rows=200), warm_up.truth)
    rows = []
    for mechanism, seed in itertools.product(MECHANISMS, options.seeds):
        data = cc.simulate(variables=20, mechanism=mechanism, rows=TRAINING_ROWS, seed=seed)
        (model, fit), (cause,) = timed(cc.fit_model, data, data.truth), widest_causes(data.truth, 1)
        draw = timed(model.sample, 10_000)[1]
        slider = timed(what_if, model, {cause: data.frame[cause].iloc[0]})[1]
        megabytes = len(pickle.dumps(model)) / 1e6
        rows.append({"fit": fit, "10,000 rows": draw, "what if": slider, "model MB": megabytes})
    print(pd.DataFrame(rows).agg(["median", "max"]).round(3))


def slider(options):
    """Seconds from a key press on the slider until the browser shows the new answer, at 20 variables."""
    from tests.browser.driver import Server, Visitor, launch_chromium

    with Server() as server, launch_chromium() as browser, Visitor(browser, server.url) as visitor:
        data = cc.simulate(variables=20, mechanism="mlp", rows=TRAINING_ROWS)
        visitor.open(f"/discover?{link_query(data, 'order', 0, {})}")
        visitor.click("Run")
        visitor.page.wait_for_url("**/graph")
        visitor.go("Generate")
        visitor.pick("Intervene")
        visitor.sees("Rows under this intervention")
        page, seconds = visitor.page, []
        server.wait_until_idle()
        headline = page.get_by_text("Largest shift")

        def move(headline, before):
            page.keyboard.press("PageUp" if len(seconds) % 2 else "PageDown")
            page.wait_for_function("([headline, old]) => headline.textContent != old", arg=[headline, before])

        page.get_by_role("slider").focus()
        for _ in range(10):
            seconds.append(timed(move, headline.element_handle(), headline.text_content())[1])
            page.wait_for_timeout(1000)
    print(pd.Series(seconds).agg(["median", "max"]).round(2))


def memory(options):
    """The whole process's peak for a million rows."""
    data = cc.simulate(variables=20, mechanism="mlp", rows=TRAINING_ROWS)
    seconds = timed(cc.fit_model(data, data.truth).sample, 1_000_000)[1]
    print(f"{seconds:.1f} s, peak {peak_gb():.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulator, peer, speed, slider, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    options.seeds = fresh_seeds(options.seeds)
    parts[options.part](options)
