"""The errors that users are meant to read."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that the product refuses. The message names the cause and the remedy."""


class JobError(RuntimeError):
    """A job that ended without a result, for a reason other than its input."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """List names for a message: "a", "b" and 3 more."""
    return listed((f'"{name}"' for name in names), most)


def listed(names: Iterable[str], most: int = 8) -> str:
    """The same without quotation marks."""
    shown = list(names)
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 row", "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
