"""Sentences that follow from numbers. They are Jinja templates, run in its sandbox."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from causal_core.errors import InputError, counted


def fill(template: str, numbers: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
    """Fractions get two decimals. `escape` is for the values, since the template itself is Markdown."""

    def spell(value: Any) -> str:
        return escape(f"{value:z.2f}".replace("-", "−") if isinstance(value, float) else str(value))

    with _explained():
        return _environment(spell).from_string(template).render(numbers).strip()


def holds(condition: str, numbers: Mapping[str, Any]) -> bool:
    with _explained():
        return bool(_environment().compile_expression(condition, undefined_to_none=False)(numbers))


def check_wording(template: str, conditions: list[str]) -> None:
    with _explained():
        _environment().from_string(template)
        for condition in conditions:
            _environment().compile_expression(condition)


def _environment(spell: Callable[[Any], str] | None = None) -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, finalize=spell)
    environment.filters |= {"of": counted, "percent": "{:.0%}".format}
    return environment


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise InputError(f'Line {error.lineno} of "showed", or a "right_if", cannot be read: {error.message}') from None
    except (TemplateError, ArithmeticError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The lesson's text cannot be worked out: {error}. Check the names that it uses.") from None
