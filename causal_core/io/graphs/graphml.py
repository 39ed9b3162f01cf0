"""GraphML, as Cytoscape, igraph, Gephi and networkx read and write it."""

import re
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring

from causal_core.errors import InputError
from causal_core.graphs.graph import Graph
from causal_core.io.graphs.collector import Collector, arrow_with, number
from causal_core.io.graphs.listing import Listing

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
        found = {titles.get(data.get("key"), ""): data.text or "" for data in element.iterfind("{*}data")}
        # yEd keeps the label among a node's graphics.
        label = next(
            filter(None, ((text.text or "").strip() for text in element.iterfind("{*}data//{*}NodeLabel"))), ""
        )
        return {"label": " ".join(label.split()), **found} if label else found

    nodes = {node.get("id", ""): facts(node) for node in body.iterfind(".//{*}node") if node.find("{*}graph") is None}
    names, graph = _names(nodes), Collector()
    for node, about in nodes.items():
        graph.name(names[node], latent=bool(number(about.get("latent", "").strip())))
    default = "false" if body.get("edgedefault") == "undirected" else "true"
    for edge in sorted(body.iterfind(".//{*}edge"), key=_position):
        source, target = edge.get("source"), edge.get("target")
        if not source or not target:
            raise InputError("One of its edges lacks a source or a target. Export it again as GraphML.")
        about = {title: text.strip() for title, text in facts(edge).items()}
        arrow = "--" if number(about.get("directed") or edge.get("directed", default)) == 0 else "->"
        if (drawn := edge.find("{*}data//{*}Arrows")) is not None:
            arrow = arrow_with(*(_yed_mark(drawn.get(end, "none")) for end in ("source", "target")))
        graph.join(names.get(source, source), arrow, names.get(target, target), about)
    return graph.graph("GraphML")


def _yed_mark(shape: str) -> str:
    return "tail" if shape == "none" else "circle" if shape == "transparent_circle" else "head"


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


def write(listing: Listing) -> bytes:
    """Every column of the edges after source and target becomes an attribute. An edge's ID is its position."""
    import networkx as nx

    if unfit := next((node for node in (*listing.nodes, *listing.hidden) if _NOT_XML.search(node)), None):
        raise InputError(f"GraphML cannot hold the control character in the name {unfit!r}. Rename it, or write CSV.")
    network = nx.MultiDiGraph()
    network.add_nodes_from((node, {"name": node}) for node in listing.nodes)
    network.add_nodes_from((cause, {"name": cause, "latent": True}) for cause in listing.hidden)
    for position, row in enumerate(listing.rows()):
        network.add_edges_from([(row.pop("source"), row.pop("target"), position, row)])
    nx.write_graphml_xml(network, content := BytesIO(), named_key_ids=True)
    return content.getvalue()
