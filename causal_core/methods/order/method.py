"""The order search as a method of its own."""

from causal_core.methods.order.evidence import estimate
from causal_core.methods.order.options import OrderOptions
from causal_core.methods.order.search import search
from causal_core.methods.protocol import Estimate, Problem, equivalence_marks


def run(problem: Problem, options: OrderOptions) -> Estimate:
    sizes = {"auto": [1, 5], "linear": [1], "spline": [5]}[options.effects]
    found = {
        size: search(
            problem.values,
            levels=problem.levels,
            splines=size,
            penalty=options.penalty,
            kicks=options.kicks,
            forbidden=problem.forbidden,
            required=problem.required,
            seed=problem.seed,
        )
        for size in sizes
    }
    size = min(found, key=lambda size: found[size].cost)
    dag = found[size].dag
    marks = dag if size > 1 else equivalence_marks(dag, problem.names, problem.required)
    return estimate(problem, found[size].score, dag, marks)
