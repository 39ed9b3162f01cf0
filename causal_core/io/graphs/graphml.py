"""GraphML, as Cytoscape, igraph, Gephi and networkx read and write it."""

import re
from collections.abc import Sequence
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring

import pandas as pd

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import Collector

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(text: str) -> Graph:
    if "<!ENTITY" in text:
        raise InputError("It declares XML entities, which GraphML has no use for. Export it again.")
    try:
        root = fromstring(text.strip())
    except (ParseError, ValueError) as error:
        raise InputError(f"Its XML is damaged ({error}). Export it again as GraphML.") from None
    if (body := root.find("{*}graph")) is None:
        raise InputError("It is XML with no graph in it. Export it as GraphML.")
    titles = {key.get("id"): key.get("attr.name", "") for key in root.iterfind("{*}key")}

    def facts(element: Element) -> dict[str, str]:
        return {titles.get(data.get("key"), ""): data.text or "" for data in element.iterfind("{*}data")}

    names = _names({node.get("id", ""): facts(node) for node in body.iterfind(".//{*}node")})
    found = Collector()
    found.name(*names.values())
    default = "false" if body.get("edgedefault") == "undirected" else "true"
    for edge in sorted(body.iterfind(".//{*}edge"), key=_position):
        source, target = edge.get("source"), edge.get("target")
        if not source or not target:
            raise InputError("One of its edges lacks a source or a target. Export it again as GraphML.")
        directed = facts(edge).get("directed") or edge.get("directed", default)
        found.add(names.get(source, source), names.get(target, target), directed.strip().lower() not in ("false", "0"))
    return found.graph("GraphML")


def _position(edge: Element) -> int:
    """networkx groups the edges by their source, so their order is in their IDs."""
    return int(found[0]) if (found := re.fullmatch(r"[0-9]{1,9}", edge.get("id", ""))) else 0


def _names(nodes: dict[str, dict[str, str]]) -> dict[str, str]:
    """Cytoscape and igraph number their nodes, and keep the name in an attribute."""
    for title in ("name", "label"):
        names = {node: facts.get(title) or node for node, facts in nodes.items()}
        if any(title in facts for facts in nodes.values()) and len(set(names.values())) == len(names):
            return names
    return {node: node for node in nodes}


def write(nodes: Sequence[str], edges: pd.DataFrame) -> bytes:
    """Every column of `edges` after source and target becomes an attribute. An edge's ID is its position."""
    import networkx as nx

    if unfit := next((node for node in nodes if _NOT_XML.search(node)), None):
        raise InputError(f"GraphML cannot hold the control character in the name {unfit!r}. Rename it, or write CSV.")
    network = nx.MultiDiGraph()
    network.add_nodes_from((node, {"name": node}) for node in nodes)
    for position, row in enumerate(edges.to_dict("records")):
        network.add_edges_from([(row.pop("source"), row.pop("target"), position, row)])
    nx.write_graphml_xml(network, content := BytesIO(), named_key_ids=True)
    return content.getvalue()
