"""Tetrad's knowledge files: tiers, forbidden edges and required edges."""

import re
from itertools import permutations, product

from causal_core.errors import InputError
from causal_core.graphs.graph import Edge
from causal_core.graphs.knowledge import Knowledge
from causal_core.io.text import MEGABYTE, Source, read_text

MOST_EDGES = 1_000_000
SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
Line = tuple[int, list[str]]


def read_knowledge(source: Source) -> Knowledge:
    """Read what is known beforehand, for `discover(data, knowledge=...)`.

    Args:
        source: The path of a knowledge file as Tetrad writes it. Below the line "addtemporal", each line is a tier,
            as in "1 age sex". Below "forbiddirect" and "requiredirect", each line is an edge, as in "smoking cancer".
    """
    return parse_knowledge(read_text(source, 20 * MEGABYTE))


def parse_knowledge(text: str) -> Knowledge:
    sections = _split_sections(text)
    tiers, forbidden = _tiers(sections["addtemporal"])
    return Knowledge(
        tiers,
        [*forbidden, *_edges(sections["forbiddirect"]), *_groups(sections["forbiddengroup"])],
        [*_edges(sections["requiredirect"]), *_groups(sections["requiredgroup"])],
    )


def knowledge_text(knowledge: Knowledge) -> str:
    """The file that `parse_knowledge` reads back. A name with spaces or separators goes in double quotes."""

    def line(names: tuple[str, ...] | list[str]) -> str:
        plain = r"(?!//)[^\s,;\"#>→]+"
        return " ".join(name if re.fullmatch(plain, name) else '"{}"'.format(name.replace('"', '""')) for name in names)

    tiers = [f"{number} {line(list(tier))}" for number, tier in enumerate(knowledge.tiers, 1)]
    forbidden, required = map(line, knowledge.forbidden), map(line, knowledge.required)
    return "\n".join(
        ["/knowledge", "addtemporal", *tiers, "", "forbiddirect", *forbidden, "", "requiredirect", *required, ""]
    )


def _words(line: str) -> list[str]:
    found = re.findall(r'"((?:[^"]|"")*)"|([^\s,;]+)', line)
    return [plain or quoted.replace('""', '"') for quoted, plain in found if plain not in ("->", "-->", "→")]


def _split_sections(text: str) -> dict[str, list[Line]]:
    """Lines above the first section, such as /knowledge or a title, are skipped."""
    sections: dict[str, list[Line]] = {name: [] for name in SECTIONS}
    current = None
    for number, line in enumerate(text.splitlines(), 1):
        words = _words(line)
        if not any(words) or line.lstrip().startswith(("//", "#")):
            continue
        if len(words) == 1 and words[0].lower() in sections:
            current = sections[words[0].lower()]
        elif current is not None:
            current.append((number, words))
        elif re.fullmatch(r"\d+[*-]*", words[0]) and len(words) > 1:
            raise InputError(f'Line {number} looks like a tier, but no line "addtemporal" stands above it. Add one.')
    if current is None:
        raise InputError(
            'This is not a Tetrad knowledge file: it has no line "addtemporal", "forbiddirect" or "requiredirect".'
        )
    return sections


def _tiers(lines: list[Line]) -> tuple[list[list[str]], list[Edge]]:
    """A tier marked * has no edges within it, and one marked - causes only the next tier."""
    members: dict[int, list[str]] = {}
    marks: dict[int, str] = {}
    for number, (head, *names) in lines:
        if not (found := re.fullmatch(r"([0-9]{1,9})([*-]*)[.:]?", head)):
            raise InputError(f'Line {number} should start with the number of a tier, as in "1 age sex", not "{head}".')
        members.setdefault(int(found[1]), []).extend(names)
        marks[int(found[1])] = marks.get(int(found[1]), "") + found[2]
    tiers, forbidden = [members[tier] for tier in sorted(members)], list[Edge]()
    for position, tier in enumerate(sorted(members)):
        if "*" in marks[tier]:
            _check_size(len(forbidden) + len(members[tier]) ** 2)
            forbidden += permutations(members[tier], 2)
            forbidden += [(name, name) for name in members[tier] if "*" in name]
        if "-" in marks[tier] and members[tier]:
            beyond = [name for later in tiers[position + 2 :] for name in later]
            _check_size(len(forbidden) + len(members[tier]) * len(beyond))
            forbidden += product(members[tier], beyond)
    return [tier for tier in tiers if tier], forbidden


def _edges(lines: list[Line]) -> list[Edge]:
    for number, words in lines:
        if len(words) != 2:
            raise InputError(
                f'Line {number} should name a source and a target, as in "smoking cancer", but has {len(words)} '
                "words. Put a name with spaces in double quotes."
            )
    return [(words[0], words[1]) for _, words in lines]


def _groups(lines: list[Line]) -> list[Edge]:
    """A line of sources, then a line of targets."""
    if len(lines) % 2:
        raise InputError(f"Line {lines[-1][0]} lists a group's sources, but no line of targets follows. Add one.")
    pairs = [(sources, targets) for (_, sources), (_, targets) in zip(lines[::2], lines[1::2], strict=True)]
    _check_size(sum(len(sources) * len(targets) for sources, targets in pairs))
    return [(a, b) for sources, targets in pairs for a, b in product(sources, targets) if a != b]


def _check_size(edges: int) -> None:
    if edges > MOST_EDGES:
        raise InputError(f"The knowledge stands for more than {MOST_EDGES:,} edges. Use plain tiers for large groups.")
