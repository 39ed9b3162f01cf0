"""Graphviz's DOT, and DAGitty's dialect of it."""

import re
from collections import deque
from collections.abc import Mapping
from typing import Any

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import ARROWS, FACTS, Collector, arrow_with, number
from causal_core.io.graphs.listing import Listing

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)|#[^\n]*+"
_OPENING = re.compile(
    rf"(?:\s|{_COMMENT})*+(?:strict\s+)?(digraph|graph|dag|pdag|mag|pag)\b\s*+(?:\w+|{_STRING})?\s*+(?={{)",
    re.IGNORECASE | re.DOTALL,
)
_HTML = r"(?:(?<==)|(?<== ))<(?:[^<>]|<[^<>]*+>)*+>"
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|{_HTML}|<->|[@<]-@|@-[->]|--@|->|<-|--|(?:[\w.]|-(?![->]))++|\S", re.DOTALL)
_DEEPEST = 50
Attributes = dict[str, str]


def looks_like(text: str) -> bool:
    return bool(_OPENING.match(text))


def parse(text: str) -> Graph:
    opening = _OPENING.match(text)
    assert opening
    parser = _Parser(text[opening.end() :])
    try:
        parser.operand({}, depth=0)
    except IndexError:
        raise InputError('It ends before its closing "}". Save it again, whole.') from None
    names, graph = _names(parser.nodes), Collector()
    for node, attributes in parser.nodes.items():
        graph.name(names[node], latent=any(number(attributes.get(key, "")) for key in ("latent", "unobserved")))
    for left, arrow, right, attributes in parser.edges:
        if "invis" not in attributes.get("style", ""):
            graph.join(names[left], _drawn(arrow, attributes), names[right], _facts(attributes))
    return graph.graph("DOT" if opening.group(1).lower().endswith("graph") else "DAGitty text")


class _Parser:
    """Lists the nodes and edges with their attributes."""

    def __init__(self, body: str) -> None:
        self.tokens = deque(token for token in _TOKEN.findall(body) if not token.startswith(("//", "/*", "#")))
        self.nodes: dict[str, Attributes] = {}
        self.edges: list[tuple[str, str, str, Attributes]] = []

    def operand(self, defaults: Attributes, depth: int) -> list[str]:
        """A name, or all the names of a block in braces. The edges' `defaults` hold to the end of their block."""
        tokens = self.tokens
        if (token := tokens.popleft()) == "subgraph":
            token = tokens.popleft() if tokens[0] == "{" else (tokens.popleft(), tokens.popleft())[1]
        if token != "{":
            if (len(token) == 1 and not token.isalnum() and token != "_") or token == '""':
                raise InputError(
                    f'"{token}" stands where a name should be. Put a name with such a sign in double quotes.'
                )
            while tokens[0] == ":":  # A port only says where the edge touches the node.
                tokens.popleft(), tokens.popleft()
            self.nodes.setdefault(name := _unquote(token), {})
            return [name]
        if depth > _DEEPEST:
            raise InputError(f"Its braces are nested more than {_DEEPEST} deep. Save it as an edge list.")
        names, defaults = list[str](), dict(defaults)
        while tokens[0] != "}":
            names += self._statement(defaults, depth + 1)
        tokens.popleft()
        return list(dict.fromkeys(names))

    def _statement(self, defaults: Attributes, depth: int) -> list[str]:
        tokens = self.tokens
        first, is_setting = tokens[0].lower(), tokens[1] == "="
        if first in (";", ",") or is_setting or (first in ("graph", "node", "edge") and tokens[1] == "["):
            for _ in range(3 if is_setting else 1):
                tokens.popleft()
            attributes = self._attributes()
            defaults |= attributes if first == "edge" else {}
            return []
        groups, arrows = [self.operand(defaults, depth)], []
        while tokens[0] in ARROWS:
            arrows.append(tokens.popleft())
            groups.append(self.operand(defaults, depth))
        attributes = self._attributes()
        for name in () if arrows else groups[0]:
            self.nodes[name] |= attributes
        for lefts, arrow, rights in zip(groups, arrows, groups[1:], strict=False):
            self.edges += [(left, arrow, right, defaults | attributes) for left in lefts for right in rights]
        return [name for group in groups for name in group]

    def _attributes(self) -> Attributes:
        """One without a value, such as DAGitty's `latent`, is true."""
        tokens, attributes = self.tokens, {}
        while tokens[0] == "[":
            while (key := tokens.popleft()) != "]":
                attributes[_unquote(key)] = (
                    _unquote((tokens.popleft(), tokens.popleft())[1]) if tokens[0] == "=" else "true"
                )
        return attributes


def _names(nodes: Mapping[str, Attributes]) -> dict[str, str]:
    """A node goes by its label, unless that only adorns its ID, as "Smoking (packs)" does "smoking"."""
    names = {}
    for node, attributes in nodes.items():
        label = attributes.get("label", "").replace("\\N", node)
        label = " ".join(
            re.sub(
                r"<[^<>]*>|\\[nlr]", " ", label[1:-1] if label.startswith("<") and label.endswith(">") else label
            ).split()
        )
        adorns = len(node) > 2 and node.casefold() in re.findall(r"\w+", label.casefold()) and not node.isdecimal()
        names[node] = node if adorns or not label else label
    return names if len(set(names.values())) == len(names) else {node: node for node in nodes}


def _drawn(arrow: str, attributes: Attributes) -> str:
    """The arrow as Graphviz would draw it."""
    if not attributes.keys() & {"dir", "arrowhead", "arrowtail"}:
        return arrow
    way = attributes.get("dir", "both" if "arrowtail" in attributes and arrow == "->" else {"->": "forward"}.get(arrow))

    def mark(end: str, shown: bool) -> str:
        shape = attributes.get(end, "normal") if shown else "none"
        return "tail" if shape == "none" else "circle" if shape == "odot" else "head"

    return arrow_with(mark("arrowtail", way in ("back", "both")), mark("arrowhead", way in ("forward", "both")))


def _facts(attributes: Attributes) -> Attributes:
    """DOT's `weight` only steers the layout. DAGitty calls the effect `beta`, and a bar for a head means inhibition."""
    facts = {fact: attributes.get("beta" if fact == "weight" else fact, "") for fact in FACTS}
    return facts | {"sign": "-"} if attributes.get("arrowhead") == "tee" else facts


def _unquote(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if len(token) > 1 and token.startswith('"') else token


def _quote(name: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def _brackets(row: Mapping[str, Any], *first: str) -> str:
    """Signs and lags of 0 go without saying."""
    facts = {fact: row[fact] for fact in FACTS if fact in row and (row[fact] or fact not in ("sign", "lag"))}
    listed = [*first, *(f'{"beta" if fact == "weight" else fact}="{value}"' for fact, value in facts.items())]
    return f" [{','.join(listed)}]" if listed else ""


def write_dot(listing: Listing) -> str:
    lines = [*map(_quote, listing.nodes), *(f"{_quote(cause)} [latent=true,style=dashed]" for cause in listing.hidden)]
    for row in listing.rows():
        looks = {"dir=none": not row["directed"], "style=dashed": row.get("hidden")}
        looks[f'label="lag {row.get("lag")}"'] = row.get("lag")
        lines.append(f"{_quote(row['source'])} -> {_quote(row['target'])}{_brackets(row, *filter(looks.get, looks))}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def write_dagitty(listing: Listing) -> str:
    lines = [*map(_quote, listing.nodes), *(f"{_quote(cause)} [latent]" for cause in listing.hidden)]
    for row in listing.rows():
        lines.append(
            f"{_quote(row['source'])} {'->' if row['directed'] else '--'} {_quote(row['target'])}{_brackets(row)}"
        )
    return "\n".join(["dag {" if listing.edges["directed"].all() else "pdag {", *lines, "}\n"])
