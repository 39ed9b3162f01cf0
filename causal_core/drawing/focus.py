"""Choose the part of a large graph to show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from causal_core.drawing.scene import Scene, Stroke
from causal_core.evaluate.statuses import ERRORS
from causal_core.graphs.paths import walk

READABLE = 50
"""The most variables whose names can be read in one picture."""
_OPENING_SIZE = 22
_MOST_STROKES = 12_000

Reach = Literal["neighbours", "ancestors", "descendants"]


def around(scene: Scene, name: str, reach: Reach) -> list[str]:
    """The variable and its relatives in any pane, nearest first. Only arrows lead to ancestors or descendants."""
    links = _links(scene, reach)
    return list(dict.fromkeys([name, *links[name]]) if reach == "neighbours" else walk(links, name))


def busiest(scene: Scene) -> list[str]:
    """The linked variables by their number of errors, and then of edges."""
    score: Counter[str] = Counter()
    for source, target, kind, *_ in _edges(scene):
        for end in (source, target):
            score[end] += 1000 if kind in ERRORS else 1
    return sorted(score, key=lambda name: (-score[name], name))


def readable_part(scene: Scene, starts: Sequence[str] = ()) -> list[str]:
    """Every linked variable if they are few. Otherwise those nearest to `starts`, a noted variable or the busiest."""
    ranked, links = busiest(scene), _links(scene, "neighbours")
    part = dict.fromkeys(starts or islice(scene.node_notes, 1))
    if len({*part, *ranked}) <= READABLE:
        return list(part | dict.fromkeys(ranked))
    for start in [*part, *ranked]:
        part |= dict.fromkeys(islice(walk(links, start), _OPENING_SIZE))
        if len(part) >= _OPENING_SIZE:
            break
    return list(part)


def densest_part(scene: Scene, names: Sequence[str], most: int) -> list[str]:
    """All of `names` if a browser can draw them, or else as many of the busiest as it can."""
    if len(names) <= most and len(_edges(scene)) <= _MOST_STROKES:
        return list(names)
    rank = {name: i for i, name in enumerate(busiest(scene))}
    appears_at = sorted(max(rank[stroke.source], rank[stroke.target]) for stroke in _edges(scene))
    return list(rank)[: min([most, *appears_at[_MOST_STROKES : _MOST_STROKES + 1]])]


def _edges(scene: Scene) -> list[Stroke]:
    """A hidden cause can act on most variables, so its links say nothing about which belong together."""
    return [stroke for stroke in scene.strokes if stroke.kind != "hidden"]


def _links(scene: Scene, reach: Reach) -> dict[str, list[str]]:
    links = defaultdict(list)
    for source, target, _, directed, *_rest in sorted(_edges(scene), key=lambda stroke: stroke.kind not in ERRORS):
        if reach == "neighbours" or (directed and reach == "descendants"):
            links[source].append(target)
        if reach == "neighbours" or (directed and reach == "ancestors"):
            links[target].append(source)
    return links
