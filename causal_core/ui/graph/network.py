"""A scene as the nodes and edges that the browser draws."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

from pyvis.network import Network

from causal_core.drawing.curves import bends, bounds
from causal_core.drawing.scene import Scene, Stroke
from causal_core.drawing.styles import STYLES
from causal_core.errors import counted
from causal_core.graphs.graph import Edge
from causal_core.graphs.layout import FONT_SIZE, label


def network_data(scene: Scene, frame: str) -> dict[str, Any]:
    """The browser keeps its zoom while the variables, the panes and `frame` (by default the bounds) stay the same."""
    bend, index = bends(scene), {name: i for i, name in enumerate(scene.positions)}
    network = Network(directed=True)
    for name, (x, y) in scene.positions.items():
        text = "\n".join(filter(None, (label(name), scene.note(name))))
        extras: dict[str, Any] = {"fill": scene.node_colours.get(name), "tip": name if label(name) != name else None}
        extras |= {"isHidden": True, "tip": f"{name} · not measured"} if name in scene.hidden else {}
        network.add_node(index[name], text or " ", "box", name=name, x=x, y=y, **{k: v for k, v in extras.items() if v})
    panes = []
    for title, strokes in scene.panes:
        network.edges = []
        # The quiet edges go first, so that the highlighted ones lie on top.
        for stroke in sorted(strokes, key=lambda stroke: bool(STYLES[stroke.kind].dashes)):
            _add_edge(network, stroke, index, bend, scene)
        summary = f"{title or 'Graph'}: {counted(len(scene.variables), 'variable')} and {counted(len(strokes), 'edge')}"
        panes.append({"title": title, "summary": summary, "edges": network.edges})
    box, counts = bounds(scene, bend), scene.counts
    data = {
        "nodes": network.nodes,
        "panes": panes,
        "legend": [{"kind": kind, "count": counts[kind], **asdict(s)} for kind, s in scene.legend.items()],
        "styles": {kind: asdict(style) for kind, style in STYLES.items()},
        "fontSize": FONT_SIZE,
        "bounds": box,
        "frame": _digest([frame or box, len(panes), list(index)]),
    }
    return data | {"version": _digest(data)}


def _add_edge(network: Network, stroke: Stroke, index: dict[str, int], bend: dict[Edge, float], scene: Scene) -> None:
    source, target = stroke.source, stroke.target
    bow, forward = bend[source, target], source < target
    facts = [stroke.arrow, *filter(None, [stroke.label])]
    facts += [scene.legend[stroke.kind].label.lower()] if stroke.kind in scene.legend else []
    facts += [] if stroke.confidence is None else [f"an edge: {stroke.confidence:.2f}"]
    facts += [] if stroke.direction is None else [f"this way round: {stroke.direction:.2f}"]
    network.add_edge(
        index[min(source, target)],
        index[max(source, target)],
        id=f"{index[source]}>{index[target]}",
        ends=(index[source], index[target]),
        kind=stroke.kind,
        lags=stroke.label,
        tip=" · ".join(facts),
        width=round(stroke.width, 2),
        arrows={"to": stroke.directed and forward, "from": stroke.directed and not forward},
        smooth={"enabled": True, "type": "curvedCW" if bow > 0 else "curvedCCW", "roundness": abs(bow)}
        if bow
        else False,
    )


def _digest(value: object) -> str:
    return hashlib.blake2s(json.dumps(value).encode(), digest_size=8).hexdigest()
