"""Columns that nothing else in a table can cause, such as age and sex, and the knowledge that they come first."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from causal_core.errors import quoted
from causal_core.graphs.knowledge import Knowledge

# A name counts only if every word of it is known to be harmless, so "age at death" and "sex partners" do not.
_WHOSE = "patient|pt|subject|participant|respondent|person|student|customer|employee|child|baby|donor|animal|mouse|s"
_CODING = "group|grp|gp|cat|category|class|code|coded|factor|binary|dummy|num|is|self|reported|baseline|demo"
_ANY = rf"{_WHOSE}|{_CODING}|\d"
_AGE = "age|ridageyr|ridagemn|edad|idade|leeftijd|lebensalter|age(group|grp|gp|cat|band|years?|yrs?|months?|sq)"
_AGE_UNITS = r"in|y|yrs?|years?|mo|months?|weeks?|days?|decades?|band|range|bracket|over|under|to|plus|\d+"
_AGE_SCALES = "sq|squared|log|z|c|std|scaled|cent(e?red)"
_AGE_AT_START = "at|of|study|entry|enroll?ment|screening|recruitment|inclusion|randomi[sz]ation|interview"
_SEX = "sex|gender|riagendr|sexo|sexe|sesso|geschlecht|geslacht"
_SEXES = "male|female"
_RACE = "race|ethnicity|ethnic|ancestry|raceth|ridreth|hispanic|hispan|hisp|latino|caucasian"
_COLOURS = "black|white|asian"
_RACES = f"{_COLOURS}|non|not|other|mixed|african|american|native|european|origin|background|eth|or|and"
_GENOTYPE = re.compile(r"(\w+ ){0,3}(geno|haplo|karyo)type( \d)?|genotype (apoe|rs \d+)|(snp )?rs \d{3,}( [acgt])?")
_BIRTH = re.compile(r"birth ?(year|yr|month|place|country)|(year|month|place|country) (of )?birth|yob|year born")
_BLOOD = re.compile(r"(abo )?blood ?(type|group)")

MOST_SEXES = 6
MOST_RACES = 50


def fixed_columns(table: pd.DataFrame, variables: Sequence[str]) -> list[str]:
    """The variables whose name says that they are fixed, unless their values say otherwise."""
    words = {name: _words(name) for name in variables}
    fixed = {name for name in variables if _is_fixed(words[name], table, name)}
    if any(_names(words[name], _RACE, _RACES) for name in fixed):  # Alone, "white" may be a wine.
        fixed |= {name for name in variables if _names(words[name], _COLOURS) and table[name].nunique() <= 2}
    return [name for name in variables if name in fixed]


def _words(name: str) -> list[str]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())


def _names(words: list[str], key: str, *beside: str) -> bool:
    if not any(re.fullmatch(key, word) for word in words):
        return False
    return all(re.fullmatch("|".join([key, _ANY, *beside]), word) for word in words)


def _is_fixed(words: list[str], table: pd.DataFrame, name: str) -> bool:
    if _names(words, _SEXES, _SEX):
        return table[name].nunique() <= 2  # With more values it is a count or a share.
    if _names(words, _SEX, "[mf]|man|woman|other|biological|assigned|at|birth"):
        answers = {str(value).lower() for value in table[name].dropna().unique()[: MOST_SEXES + 1]}
        had_sex = words == ["sex"] and answers <= {"yes", "no", "y", "n"}
        return len(answers) <= MOST_SEXES and not had_sex
    if _names(words, _RACE, _RACES):
        return table[name].nunique() <= min(MOST_RACES, len(table) / 2)
    if _names(words, _AGE, _AGE_UNITS, _AGE_SCALES, _AGE_AT_START):
        return True
    return any(pattern.fullmatch(" ".join(words)) for pattern in (_GENOTYPE, _BIRTH, _BLOOD))


def still_fixed(fixed: Sequence[str], variables: Sequence[str], knowledge: Knowledge | None) -> list[str]:
    """The user's word wins. A column is not fixed if they put another before it, or let it cause nothing."""
    knowledge, kept = knowledge or Knowledge(), list(fixed)

    def is_overruled(name: str) -> bool:
        others = [other for other in variables if other not in kept]
        tier = next((at for at, members in enumerate(knowledge.tiers) if name in members), 0)
        before = {other for members in knowledge.tiers[:tier] for other in members}
        before |= {source for source, target in knowledge.required if target == name}
        return bool(before - set(kept)) or (bool(others) and not any(knowledge.allows(name, to) for to in others))

    while overruled := list(filter(is_overruled, kept)):
        kept = [name for name in kept if name not in overruled]
    return kept


def put_first(fixed: Sequence[str], variables: Sequence[str], knowledge: Knowledge | None) -> Knowledge | None:
    """The user's knowledge, and that no other variable points into the columns from `still_fixed`."""
    if not fixed:
        return knowledge
    knowledge, others = knowledge or Knowledge(), [name for name in variables if name not in fixed]
    if not any(knowledge.tiers):
        return replace(knowledge, tiers=[fixed, others])
    # Tiers say nothing about a variable that is in none of them.
    into_fixed = [(other, name) for name in fixed for other in others if knowledge.allows(other, name)]
    return replace(knowledge, forbidden=[*knowledge.forbidden, *into_fixed])


def users_part(knowledge: Knowledge | None, fixed: Collection[str]) -> Knowledge | None:
    """Without what `put_first` adds."""
    if not knowledge or not fixed:
        return knowledge
    added = len(knowledge.tiers) == 2 and set(knowledge.tiers[0]) == set(fixed)
    forbidden = [(source, target) for source, target in knowledge.forbidden if source in fixed or target not in fixed]
    return replace(knowledge, tiers=() if added else knowledge.tiers, forbidden=forbidden) or None


def as_lines(edges: pd.DataFrame, fixed: Collection[str], knowledge: Knowledge | None) -> pd.DataFrame:
    """Fixed columns do not cause one another, so an edge between two is a line, unless the user directed it."""
    if len(fixed) < 2 or knowledge is None:
        return edges
    pairs = zip(edges["source"], edges["target"], strict=True)
    between = pd.Series(
        [a in fixed and b in fixed and knowledge.allows(b, a) and (a, b) not in knowledge.required for a, b in pairs],
        edges.index,
        bool,
    )
    lines = edges.assign(directed=edges["directed"] & ~between, direction=edges["direction"].mask(between, 0.5))
    return lines[~between | (edges["lag"] == 0)].reset_index(drop=True)


def fixed_notes(fixed: Sequence[str]) -> list[str]:
    if not fixed:
        return []
    return [
        f"Put {quoted(fixed)} first, as fixed facts that no other column can cause. If that is wrong, untick it "
        'under "What came first?", or pass fixed_first=False or --no-fixed-first.'
    ]
