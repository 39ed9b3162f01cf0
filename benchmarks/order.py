"""The order search beside its peers: python -m benchmarks.order flop | networks."""

from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import typer

import causal_core as cc
from benchmarks.networks import draw_network
from benchmarks.yardstick import authors_cases, fresh_seeds, load_case, timed
from causal_core.jobs.compute import thread_count
from tests.reference import cases as reference

FLOP_SETTINGS = {
    "paire_sbm": (2.0, 50),
    "lin-ws-30-2": (2.0, 50),
    "lin-er-100-4": (2.0, 50),
    "lin-er-1000-2": (4.0, 0),
}
"""The penalty and the restarts."""

app = typer.Typer(add_completion=False)


def run_flop(values, penalty, restarts):
    """The marks of its CPDAG."""
    from flopsearch import flop

    return flop(values, penalty, restarts=restarts) > 0


@app.command()
def flop(seeds: int = 5):
    """A whole `discover` call with default options. FLOP has one thread, so it is also timed with its restarts
    shared among the cores, and is not charged for choosing among them."""
    rows, cores = [], thread_count()
    with ProcessPoolExecutor(cores) as pool:
        warm_up = load_case("lin-er-10")[0]
        list(pool.map(run_flop, *zip(*[(warm_up.to_numpy(), 2.0, 50)] * 2 * cores, strict=True)))
        cc.discover(warm_up, "order")
        for group, (penalty, restarts) in FLOP_SETTINGS.items():
            drawn = (load_case(f"{group}-1000-{seed}") for seed in fresh_seeds(seeds))
            for frame, truth in authors_cases() if group == "paire_sbm" else drawn:
                result, ours = timed(cc.discover, frame, "order")
                marks, theirs = timed(run_flop, frame.to_numpy(), penalty, restarts)
                shares = zip(*[(frame.to_numpy(), penalty, restarts // cores)] * cores, strict=True)
                shared = timed(list, pool.map(run_flop, *shares))[1] if restarts else theirs
                rows.append(
                    {
                        "cases": group,
                        "shd": cc.compare(result, truth).metrics["shd_cpdag"],
                        "FLOP shd": reference.shd(marks, reference.cpdag(truth.to_matrix())),
                        "seconds": ours,
                        "FLOP seconds": theirs,
                        "FLOP on all cores": shared,
                    }
                )
    print(pd.DataFrame(rows).groupby("cases", sort=False).mean().round(3).to_string())


@app.command()
def networks(seeds: int = 10):
    """CPDAG SHD on 5,000 rows, beside GES with BDeu."""
    rows = []
    for name in ("alarm", "child", "insurance"):
        for seed in fresh_seeds(seeds):
            frame, truth = draw_network(name, 5000, seed)
            for method in ("order", "ges"):
                result = cc.discover(frame, method)
                shd = cc.compare(result, truth).metrics["shd_cpdag"]
                rows.append({"network": name, "method": method, "shd": shd, "seconds": result.seconds})
    print(pd.DataFrame(rows).groupby(["network", "method"]).agg({"shd": "mean", "seconds": "median"}).round(2))


if __name__ == "__main__":
    app()
