"""Rows drawn from the discrete networks of the bnlearn repository."""

import re
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

import causal_core as cc
from benchmarks.yardstick import DATA


def draw_network(name, rows, seed):
    """A table of categories, and the true graph."""
    text = (DATA / "bnlearn" / f"{name}.bif").read_text()
    states = {node: listed.split(", ") for node, listed in re.findall(r"variable (\S+) \{[^{]*\{ (.*?) \}", text)}
    parents, tables = {}, {}
    for node, given, body in re.findall(r"probability \( (\S+) (?:\| (.*?) )?\) \{(.*?)\n\}", text, re.S):
        parents[node] = given.split(", ") if given else []
        tables[node] = np.zeros([len(states[variable]) for variable in (*parents[node], node)])
        for values, chances in re.findall(r"(?:\((.*)\)|table) (.*);", body):
            cell = tuple(states[p].index(value) for p, value in zip(parents[node], values.split(", "), strict=False))
            tables[node][cell] = [float(chance) for chance in chances.split(",")]
    rng, codes = np.random.default_rng(seed), {}
    for node in TopologicalSorter(parents).static_order():
        bounds = tables[node][tuple(codes[parent] for parent in parents[node])].cumsum(-1)[..., :-1]
        codes[node] = (rng.random((rows, 1)) >= bounds).sum(1)
    frame = pd.DataFrame({node: pd.Categorical.from_codes(codes[node], states[node]) for node in states})
    return frame, cc.Graph.from_edges([(parent, node) for node in parents for parent in parents[node]], states)
