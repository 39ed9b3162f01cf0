"""Choose the part of a large graph to show."""

from collections import Counter, defaultdict
from itertools import islice
from typing import Literal

from causal_core.drawing.scene import Scene
from causal_core.evaluate.statuses import ERRORS
from causal_core.graphs.paths import walk

READABLE = 50
"""The most variables whose names can be read in one picture."""
_OPENING_SIZE = 22

Reach = Literal["neighbours", "ancestors", "descendants"]


def around(scene: Scene, name: str, reach: Reach) -> list[str]:
    """The variable and its relatives in any pane, nearest first. A plain line may lead either way."""
    links = _links(scene, reach)
    return list(dict.fromkeys([name, *links[name]]) if reach == "neighbours" else walk(links, name))


def busiest(scene: Scene) -> str | None:
    """The variable with the most errors, or else the most edges."""
    score: Counter[str] = Counter()
    for source, target, kind, *_ in scene.strokes:
        for end in (source, target):
            score[end] += 1000 if kind in ERRORS else 1
    return min(score, key=lambda name: (-score[name], name), default=None)


def readable_part(scene: Scene) -> list[str]:
    """The variables nearest to the busiest one, or to the noted ones if there are any."""
    start = next(iter(scene.node_notes), None) or busiest(scene)
    return [] if start is None else list(islice(walk(_links(scene, "neighbours"), start), _OPENING_SIZE))


def _links(scene: Scene, reach: Reach) -> dict[str, list[str]]:
    links = defaultdict(list)
    for source, target, _, directed, _ in sorted(scene.strokes, key=lambda stroke: stroke.kind not in ERRORS):
        if reach != "ancestors" or not directed:
            links[source].append(target)
        if reach != "descendants" or not directed:
            links[target].append(source)
    return links
