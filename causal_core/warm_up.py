"""Tiny runs that load each library and compile each kernel before a user waits for them."""

from causal_core.generate.model import fit_model
from causal_core.methods.discover import discover
from causal_core.simulation.scenario import simulate


def _run(method: str, *mechanisms: str) -> None:
    for mechanism in mechanisms:
        discover(simulate(variables=5, mechanism=mechanism, rows=200), method)


def search() -> None:
    _run("auto", "linear", "f1", "discrete")


def d3pm() -> None:
    _run("d3pm", "f1")


def paire() -> None:
    _run("paire", "f1", "discrete")


def generate() -> None:
    data = simulate("chain", rows=50)
    assert data.truth
    fit_model(data, data.truth).sample(1)


if __name__ == "__main__":
    for step in (search, d3pm, paire):
        step()
