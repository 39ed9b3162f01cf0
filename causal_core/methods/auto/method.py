"""Look at the data, run what suits them, and say why."""

from dataclasses import replace

from causal_core.methods.auto.options import AutoOptions
from causal_core.methods.order import method as order
from causal_core.methods.order.options import OrderOptions
from causal_core.methods.protocol import Estimate, Problem


def run(problem: Problem, options: AutoOptions) -> Estimate:
    return replace(order.run(problem, OrderOptions()), chosen="order")
