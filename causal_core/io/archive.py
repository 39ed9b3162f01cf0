"""Files that travel together: a folder, a zip or a tar."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from causal_core.errors import InputError
from causal_core.io.text import Source, Upload, check_size

Members = dict[str, Callable[[], Source]]
"""Each file's path within the archive, and how to get at it. Nothing is ever unpacked to disk."""


def folder_members(folder: Path) -> Members:
    return {path.name: partial(Path, path) for path in sorted(folder.glob("*")) if path.is_file()}


@contextmanager
def open_zip(upload: Upload) -> Iterator[zipfile.ZipFile]:
    """zipfile never unpacks more than an entry declares, so the declared sizes can be trusted."""
    with _reporting_damage(upload.name), zipfile.ZipFile(BytesIO(upload.content)) as archive:
        check_size(upload.name, sum(entry.file_size for entry in archive.infolist()))
        yield archive


def archive_members(upload: Upload) -> Members:
    if upload.content.startswith(b"PK"):
        with open_zip(upload) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if _is_visible(name)}
    else:
        with _reporting_damage(upload.name), tarfile.open(fileobj=BytesIO(upload.content), mode="r:") as tar:
            entries = [entry for entry in tar if entry.isfile() and _is_visible(entry.name)]
            check_size(upload.name, sum(entry.size for entry in entries))
            files = {entry.name: stream.read() for entry in entries if (stream := tar.extractfile(entry))}
    return {name: partial(Upload, PurePosixPath(name).name, content) for name, content in files.items()}


def bundle(uploads: list[Upload], name: str) -> Upload:
    """Several uploaded files as one zip."""
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for upload in uploads:
            archive.writestr(upload.name, upload.content)
    return Upload(name, packed.getvalue())


def _is_visible(name: str) -> bool:
    return not (name.endswith("/") or name.startswith("__MACOSX") or PurePosixPath(name).name.startswith("."))


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(f'"{name}" is damaged, incomplete or locked by a password. Save it again.') from None
