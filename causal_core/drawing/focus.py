"""Choose the part of a large graph to show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from causal_core.drawing.scene import Scene
from causal_core.evaluate.statuses import ERRORS
from causal_core.graphs.paths import walk

READABLE = 50
"""The most variables whose names can be read in one picture."""
_OPENING_SIZE = 22
_MOST_STROKES = 12_000

Reach = Literal["neighbours", "ancestors", "descendants"]


def around(scene: Scene, name: str, reach: Reach) -> list[str]:
    """The variable and its relatives in any pane, nearest first. A plain line may lead either way."""
    links = _links(scene, reach)
    return list(dict.fromkeys([name, *links[name]]) if reach == "neighbours" else walk(links, name))


def busiest(scene: Scene) -> list[str]:
    """The linked variables by their number of errors, and then of edges."""
    score: Counter[str] = Counter()
    for source, target, kind, *_ in scene.strokes:
        for end in (source, target):
            score[end] += 1000 if kind in ERRORS else 1
    return sorted(score, key=lambda name: (-score[name], name))


def readable_part(scene: Scene, starts: Sequence[str] = ()) -> list[str]:
    """The variables nearest to `starts`. By default it starts from a noted variable, or else the busiest."""
    starts = starts or list(islice(scene.node_notes, 1)) or busiest(scene)[:1]
    near = walk(_links(scene, "neighbours"), starts[0]) if starts else {}
    return list(dict.fromkeys([*starts, *islice(near, _OPENING_SIZE)]))


def densest_part(scene: Scene, names: Sequence[str], most: int) -> list[str]:
    """All of `names` if a browser can draw them, or else as many of the busiest as it can."""
    if len(names) <= most and len(scene.strokes) <= _MOST_STROKES:
        return list(names)
    rank = {name: i for i, name in enumerate(busiest(scene))}
    appears_at = sorted(max(rank[stroke.source], rank[stroke.target]) for stroke in scene.strokes)
    return list(rank)[: min([most, *appears_at[_MOST_STROKES : _MOST_STROKES + 1]])]


def _links(scene: Scene, reach: Reach) -> dict[str, list[str]]:
    links = defaultdict(list)
    for source, target, _, directed, _ in sorted(scene.strokes, key=lambda stroke: stroke.kind not in ERRORS):
        if reach != "ancestors" or not directed:
            links[source].append(target)
        if reach != "descendants" or not directed:
            links[target].append(source)
    return links
