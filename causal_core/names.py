"""Match names as a user spelled them to the names in a data set."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from causal_core.errors import InputError, quoted


def match_names(given: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """Map each given name to itself, or to the one name that differs only in case or surrounding spaces."""
    exact, alike = set(names), defaultdict(list)
    for name in names:
        alike[_plain(name)].append(name)
    matches = {name: [name] if name in exact else alike[_plain(name)] for name in given}
    for name, found in matches.items():
        if len(found) > 1:
            raise InputError(f'"{name}" could mean {quoted(found)}. Spell it exactly as the data does.')
    return {name: found[0] for name, found in matches.items() if found}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
