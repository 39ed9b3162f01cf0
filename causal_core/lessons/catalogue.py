"""All lessons on offer: the built-in ones, then the teacher's."""

from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path

from causal_core.errors import InputError, counted, quoted
from causal_core.examples import teacher
from causal_core.lessons.lesson import Lesson, read_lesson
from causal_core.lessons.staging import Staging
from causal_core.project.folders import ASSETS


def catalogue() -> tuple[list[Lesson], list[InputError]]:
    """The lessons that can be read, and what is wrong with the others. A teacher's edit shows at once."""
    lessons, faults = [], []
    for prefix, paths in (("", sorted((ASSETS / "lessons").glob("*.toml"))), ("own-", teacher.lesson_files())):
        for path in paths:
            try:
                lesson = _read(path, path.stat().st_mtime_ns)
                lessons.append(replace(lesson, key=prefix + lesson.key))
            except InputError as fault:
                faults.append(fault)
    return lessons, faults


@lru_cache(maxsize=100)
def _read(path: Path, version: int) -> Lesson:
    return read_lesson(path)


def stagings(lesson: Lesson) -> list[Staging]:
    """Every position of the controls."""
    positions = product(*(control.choices for control in lesson.controls.values()))
    return [Staging(lesson, dict(zip(lesson.controls, position, strict=True))) for position in positions]


def check_teachers_folder() -> str:
    """Find faults before the class does, and say what the folder holds."""
    lessons, tables = teacher.lesson_files(), teacher.table_files()
    for table in tables:
        teacher.load_table(table)
    for path in lessons:
        lesson = read_lesson(path)
        try:
            for staging in stagings(lesson):
                staging.exhibits()
        except InputError as error:
            raise InputError(f'"{path.name}" cannot be used as a lesson. {error}') from None
    truths = [truth for table in tables if (truth := teacher.truth_file(table))]
    unused = [path.name for path in teacher.files() if path not in (*lessons, *tables, *truths)]
    held = (
        f"{counted(len(lessons), 'lesson')}, {counted(len(tables), 'table')} and {counted(len(truths), 'true graph')}"
    )
    return f"The gallery gains {held}." + (f" Not used: {quoted(unused)}." if unused else "")
