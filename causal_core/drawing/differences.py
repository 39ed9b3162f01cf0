"""The edges on which two runs differ."""

import pandas as pd

from causal_core.drawing.scene import Scene, Stroke


def differences(scene: Scene) -> pd.DataFrame:
    """A row for each pair that the two panes draw differently, indexed by the pair, with a column for each pane."""
    sides: list[dict[tuple[str, str], list[Stroke]]] = [{}, {}]
    for side, (_, strokes) in zip(sides, scene.panes, strict=True):
        for stroke in scene.visible(strokes):
            ends = stroke.source, stroke.target
            side.setdefault(ends if stroke.kind == "hidden" else (min(ends), max(ends)), []).append(stroke)
    rows = {pair: [_spell(side.get(pair, [])) for side in sides] for pair in sorted({*sides[0], *sides[1]})}
    rows = {pair: row for pair, row in rows.items() if row[0] != row[1]}
    index = pd.Index(list(rows), tupleize_cols=False, dtype=object)
    return pd.DataFrame(list(rows.values()), index, [title for title, _ in scene.panes])


def _spell(strokes: list[Stroke]) -> str:
    arrows = (s.arrow if s.directed else " – ".join(sorted((s.source, s.target))) for s in strokes)
    return (
        "; ".join(sorted(f"{a}, {s.label}" if s.label else a for a, s in zip(arrows, strokes, strict=True)))
        or "No edge"
    )
