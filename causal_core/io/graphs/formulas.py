"""Graphs written as models in R: bnlearn's model string, and lavaan's syntax."""

import re

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import Collector, number

_MODEL_STRING = re.compile(r'\s*(\[1] )?"?((\[[^\[\]\n]+]\s*)++)"?\s*')
_QUOTED = re.compile(r"""\s*(?:[\w.]+\s*(?:<-|=)\s*)?(['"])(.*)\1\s*""", re.DOTALL)
_FORMULA = re.compile(r"([\w. +]+?)\s*(=~|~~|~\*~|<~|~|:=|==|[<>|])\s*([^~\t]+)")


def is_model_string(text: str) -> bool:
    return bool(_MODEL_STRING.fullmatch(text))


def parse_model_string(text: str) -> Graph:
    """In "[c|a:b]", c has the parents a and b."""
    families = [family.partition("|") for family in re.findall(r"\[([^\[\]]+)]", text.strip().removeprefix("[1] "))]
    graph = Collector()
    for child, _, parents in families:
        if not child.strip():
            raise InputError(f'"[|{parents}]" names no variable. Write it as "[child|parent:parent]".')
        graph.name(child.strip())
    for child, _, parents in families:
        for parent in filter(None, map(str.strip, parents.split(":"))):
            graph.join(parent, "->", child.strip())
    return graph.graph("bnlearn's model string")


def is_lavaan(text: str) -> bool:
    formulas = [_FORMULA.fullmatch(line) for line in _formulas(text[:20_000])[:50]] if "~" in text else []
    return any(found and "~" in found[2] for found in formulas) and 2 * sum(map(bool, formulas)) > len(formulas)


def parse_lavaan(text: str) -> Graph:
    """`y ~ x` is an edge, `f =~ a + b` a hidden cause, and so is `a ~~ b`. Constraints say nothing about the graph."""
    graph = Collector()
    for line in _formulas(text):
        if re.match(r"(group|level)\s*:", line):
            continue
        if not (found := _FORMULA.fullmatch(line)):
            raise InputError(f'"{line[:60]}" is no formula in lavaan\'s syntax. Write it as "y ~ x1 + x2".')
        if not (arrow := {"~": "<-", "<~": "<-", "=~": "->", "~~": "<->"}.get(found[2])):
            continue
        lefts = found[1].replace("+", " ").split()
        graph.name(*lefts, latent=found[2] in ("=~", "<~"))
        for term in re.sub(r"\([^()]*\)", "", found[3]).split("+"):
            # A term may be an intercept (1), an interaction (a:b), or have a label or a fixed value (b1*x, 0*x).
            fixed, _, names = (part.strip() for part in term.rpartition("*"))
            for right in (name.strip() for name in names.split(":") if name.strip() not in ("", "0", "1")):
                graph.name(right)
                for left in lefts if number(fixed) != 0 else ():
                    graph.join(left, arrow, right, {"weight": fixed})
    return graph.graph("lavaan's syntax")


def _formulas(text: str) -> list[str]:
    """One for each statement, which may run over several lines."""
    text = re.sub(r"[#!].*", "", quoted[2] if (quoted := _QUOTED.fullmatch(text)) else text)
    text = re.sub(r"(?<=[+~])\s*\n|\n\s*(?=\+)", " ", text)
    return [line.strip().replace("\t", " ") for line in re.split(r"[;\n]", text) if line.strip()]
