"""Graphviz's DOT, and DAGitty's dialect of it."""

import re
from collections import deque

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import ARROWS, Collector

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)|#[^\n]*+"
_OPENING = re.compile(
    rf"(?:\s|{_COMMENT})*+(?:strict\s+)?(digraph|graph|dag|pdag|mag|pag)\b\s*+(?:\w+|{_STRING})?\s*+(?={{)",
    re.IGNORECASE | re.DOTALL,
)
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|<->|->|<-|--|(?:[\w.]|-(?![->]))++|\S", re.DOTALL)
_DEEPEST = 50


def looks_like(text: str) -> bool:
    return bool(_OPENING.match(text))


def parse(text: str) -> Graph:
    opening = _OPENING.match(text)
    assert opening
    tokens = deque(token for token in _TOKEN.findall(text, opening.end()) if not token.startswith(("//", "/*", "#")))
    found = Collector()
    try:
        _operand(tokens, found, depth=0)
    except IndexError:
        raise InputError('It ends before its closing "}". Save it again, whole.') from None
    return found.graph("DOT" if opening.group(1).lower().endswith("graph") else "DAGitty text")


def _operand(tokens: deque[str], found: Collector, depth: int) -> list[str]:
    """A name, or all the names of a block in braces."""
    token = tokens.popleft()
    if token == "subgraph":
        token = tokens.popleft() if tokens[0] == "{" else (tokens.popleft(), tokens.popleft())[1]
    if token != "{":
        if len(token) == 1 and not token.isalnum() and token != "_":
            raise InputError(f'"{token}" stands where a name should be. Put a name with such a sign in double quotes.')
        found.name(name := _unquote(token))
        return [name]
    if depth > _DEEPEST:
        raise InputError(f"Its braces are nested more than {_DEEPEST} deep. Save it as an edge list.")
    names: list[str] = []
    while tokens[0] != "}":
        names += _statement(tokens, found, depth + 1)
    tokens.popleft()
    return list(dict.fromkeys(names))


def _statement(tokens: deque[str], found: Collector, depth: int) -> list[str]:
    is_setting, is_default = tokens[1] == "=", tokens[0] in ("graph", "node", "edge") and tokens[1] == "["
    if tokens[0] in (";", ",") or is_setting or is_default:
        for _ in range(3 if is_setting else 1):
            tokens.popleft()
        _attributes(tokens)
        return []
    groups, arrows = [_operand(tokens, found, depth)], []
    while tokens[0] in ARROWS:
        arrows.append(tokens.popleft())
        groups.append(_operand(tokens, found, depth))
    override = {"none": "--", "back": "<-", "both": "<->"}.get(_attributes(tokens).get("dir", ""))
    for lefts, arrow, rights in zip(groups, arrows, groups[1:], strict=False):
        for left in lefts:
            for right in rights:
                found.join(left, override or arrow, right)
    return [name for group in groups for name in group]


def _attributes(tokens: deque[str]) -> dict[str, str]:
    listed = []
    while tokens[0] == "[":
        while (token := tokens.popleft()) != "]":
            listed.append(_unquote(token))
    return {key: value for key, sign, value in zip(listed, listed[1:], listed[2:], strict=False) if sign == "="}


def _unquote(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if len(token) > 1 and token.startswith('"') else token


def _quote(name: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def write_dot(graph: Graph) -> str:
    edges = [f"{_quote(a)} -> {_quote(b)}{' [dir=none]' if (a, b) in graph.undirected else ''}" for a, b in graph.edges]
    return "digraph {\n" + "".join(f"  {line};\n" for line in [*map(_quote, graph.nodes), *edges]) + "}\n"


def write_dagitty(graph: Graph) -> str:
    edges = [f"{_quote(a)} {'--' if (a, b) in graph.undirected else '->'} {_quote(b)}" for a, b in graph.edges]
    return "\n".join(["pdag {" if graph.undirected else "dag {", *map(_quote, graph.nodes), *edges, "}\n"])
