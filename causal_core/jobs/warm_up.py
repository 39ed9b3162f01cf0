"""Tiny runs that load each library and compile each kernel before a user waits for them."""

import causal_core as cc


def _run(method: str, *mechanisms: str) -> None:
    for mechanism in mechanisms:
        cc.discover(cc.simulate(variables=5, mechanism=mechanism, rows=200), method, device="cpu")


def search() -> None:
    _run("auto", "linear", "f1", "discrete")
    cc.discover(cc.simulate(variables=5, edges_per_variable=0, hidden_causes=1, hidden_children=5, rows=200))


def d3pm() -> None:
    _run("d3pm", "f1")


def paire() -> None:
    _run("paire", "f1", "discrete")


def generate() -> None:
    data = cc.simulate("chain", rows=50)
    assert data.truth
    cc.fit_model(data, data.truth, device="cpu").sample(1)


if __name__ == "__main__":
    for step in (search, d3pm, paire):
        step()
