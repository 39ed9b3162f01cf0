"""The figures of docs/effects.md.

python -m benchmarks.effects real|coverage|untiered|peers|speed [--questions 200] [--method auto]

`real` needs the public data sets beside the checkout, and `peers` needs DoubleML, LightGBM and DoWhy.
"""

import argparse
import time
import warnings

import pandas as pd

import causal_core as cc
from benchmarks.yardstick import DATA, fresh_seeds, timed
from causal_core.data.dataset import as_dataset
from tests.reference.questions import question

REAL = [
    ("nhefs", "qsmk", "wt82_71", "all"),
    ("lalonde_nsw", "treat", "re78", "all"),
    ("lalonde_cps", "treat", "re78", "treated"),
]


def tiers(table, treatment="T", outcome="Y"):
    return cc.Knowledge([[name for name in table if name not in (treatment, outcome)], [treatment], [outcome]])


def scored(table, truth, estimate, low, high):
    """Errors and widths are in standard deviations of the outcome."""
    spread = table["Y"].std()
    return {"covered": low <= truth <= high, "error": abs(estimate - truth) / spread, "width": (high - low) / spread}


def real(options):
    """With the graph that Auto learns, with tiers and without."""
    for name, treatment, outcome, among in REAL:
        data = cc.read_data(DATA / "effects" / f"{name}.csv")
        for knowledge in (tiers(data.frame, treatment, outcome), None):
            answer = cc.effect(data, cc.discover(data, knowledge=knowledge), treatment, outcome, among=among)
            print(f"{name}, {'with' if knowledge else 'no'} tiers: {answer}", *answer.notes, sep="\n    ")


def coverage(options, with_tiers=True):
    """On the graph that is learned from each table, or with the method "none" on the tiers alone."""
    rows = []
    for seed in options.seeds:
        table, truth, about = question(seed)
        knowledge = tiers(table) if with_tiers else None
        learns = options.method != "none"
        graph = cc.discover(table, options.method, knowledge=knowledge).graph if learns else cc.Graph((), ())
        answer = cc.effect(table, graph, "T", "Y", knowledge=knowledge)
        edge = not {("T", "Y"), ("Y", "T")}.isdisjoint(graph.edges)
        found = {"edge": edge, "unknowable": not answer.knowable, "asks": bool(answer.open)}
        rows.append(about | found | scored(table, truth, answer.estimate, answer.low, answer.high))
    table = pd.DataFrame(rows).assign(all="all")
    summary = dict.fromkeys(["covered", "error", "edge", "unknowable", "asks"], "mean") | {"width": "median"}
    print(pd.concat(table.groupby(by).agg(summary) for by in ("kind", "size", "all")).round(3).to_string())


def untiered(options):
    coverage(options, with_tiers=False)


def peers(options):
    """Each is told that all covariates came first, and gives an estimate with its interval. One thread each."""
    from doubleml import DoubleMLData, DoubleMLIRM, DoubleMLPLR
    from dowhy import CausalModel
    from lightgbm import LGBMClassifier, LGBMRegressor

    def ours(data, is_dose):
        answer = cc.effect(data, cc.Graph((), ()), "T", "Y", before="*")
        return answer.estimate, answer.low, answer.high

    def doubleml(table, is_dose):
        trees = {"n_estimators": 100, "learning_rate": 0.05, "num_leaves": 8, "n_jobs": 1, "verbose": -1}
        kind, second = (DoubleMLPLR, LGBMRegressor) if is_dose else (DoubleMLIRM, LGBMClassifier)
        model = kind(DoubleMLData(table, "Y", "T"), LGBMRegressor(**trees), second(**trees)).fit()
        return model.coef[0], *model.confint().iloc[0]

    def dowhy_regression(table, is_dose):
        model = CausalModel(table, "T", "Y", common_causes=list(table)[:-2])
        found = model.estimate_effect(model.identify_effect(), "backdoor.linear_regression", confidence_intervals=True)
        return found.value, *found.get_confidence_intervals().ravel()

    warnings.simplefilter("ignore")
    rows = []
    for turn, seed in enumerate([0, *options.seeds]):
        table, truth, about = question(seed)
        # A DataFrame's columns are first typed and checked, which `read_data` has done for a Dataset.
        entries = {"ours": (ours, as_dataset(table)), "ours, DataFrame": (ours, table)}
        entries |= {"DoubleML": (doubleml, table), "DoWhy": (dowhy_regression, table)}
        for name, (method, data) in entries.items():
            started = time.process_time()
            found = scored(table, truth, *method(data, about["dose"])) | {"seconds": time.process_time() - started}
            rows += [{"method": name, "kind": about["kind"]} | found] if turn else []  # The first warms up.
    table = pd.DataFrame(rows)
    print(
        table.groupby("method").mean(numeric_only=True).round(3), table.pivot_table("error", "method", "kind").round(3)
    )


def speed(options):
    """Seconds on 20 variables and 2,000 rows, for a graph with tiers and for one of nothing but lines."""
    rows = []
    for seed in [0, *options.seeds[:27]]:
        table = question(seed, n=2000, d=18)[0]
        lines = [(name, end) for name in list(table)[:6] for end in "TY"]
        open_graph = cc.Graph.from_edges(lines, table, lines)
        rows.append(
            {
                "tiers": timed(cc.effect, table, open_graph, "T", "Y", knowledge=tiers(table))[1],
                "six open directions": timed(cc.effect, table, open_graph, "T", "Y")[1],
            }
        )
    print(pd.DataFrame(rows[1:]).agg(["median", "max"]).round(3))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, coverage, untiered, peers, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--method", default="auto")
    options = parser.parse_args()
    options.seeds = fresh_seeds(options.questions)
    parts[options.part](options)
