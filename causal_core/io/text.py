"""How every reader gets at a file: by path or as an upload, gzipped or not, within the size limits."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from causal_core.errors import InputError, quoted

MEGABYTE = 1_000_000
MAX_BYTES = 1_000 * MEGABYTE
"""The most that a table may take, packed or unpacked. An h5ad file is read in pieces and has its own limit."""
MAX_TEXT_BYTES = 200 * MEGABYTE
"""The same for graphs, knowledge and lists."""
ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Old Mac",
}
"""The usual ones. Any other that Python knows works too."""


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes. Its name is only ever shown, never opened."""

    name: str
    content: bytes = field(repr=False)


Source = str | os.PathLike[str] | Upload


def source_name(source: Source) -> str:
    """The file's name without its folder."""
    if not isinstance(source, str | os.PathLike | Upload):
        raise InputError(f"Give the path of a file, not a {type(source).__name__}.")
    return source.name if isinstance(source, Upload) else Path(source).name or str(source)


def source_suffix(source: Source) -> str:
    """The lower-case ending that tells the format: ".csv" for "Data.CSV.gz"."""
    return Path(source_name(source).lower().removesuffix(".gz")).suffix


def source_size(source: Source) -> int:
    return len(source.content) if isinstance(source, Upload) else Path(source).stat().st_size


@contextmanager
def open_source(source: Source) -> Iterator[IO[bytes]]:
    """The file as it is stored."""
    name = source_name(source)
    try:
        stream = BytesIO(source.content) if isinstance(source, Upload) else Path(source).open("rb")  # noqa: SIM115
    except FileNotFoundError:
        raise InputError(f'There is no file "{source}". Check the path.') from None
    except (OSError, ValueError) as error:
        raise InputError(f'"{name}" cannot be opened: {getattr(error, "strerror", error)}. Check the path.') from None
    with stream:
        yield stream


def read_bytes(source: Source, limit: int = MAX_BYTES) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    name = source_name(source)
    with open_source(source) as stream:
        if not stream.seekable():
            return read_bytes(Upload(name, stream.read(limit + 1)), limit)
        size = stream.seek(0, os.SEEK_END)
        check_size(name, size, limit)
        stream.seek(0)
        gzipped = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        if not gzipped:
            return source.content if isinstance(source, Upload) else stream.read(size)
        try:
            return _unpack(gzip.GzipFile(fileobj=stream), name, limit, suspect=size * 50)
        except (OSError, EOFError, zlib.error):
            raise InputError(f'"{name}" is a damaged or incomplete gzip file. Download or pack it again.') from None


def _unpack(stream: BufferedIOBase, name: str, limit: int, suspect: int) -> bytes:
    """Past `suspect` bytes, only count, so that a file that unpacks to too much is refused before it fills memory."""
    content = stream.read(min(suspect, limit))
    size = len(content)
    while piece := stream.read(8 * MEGABYTE):
        size += len(piece)
        check_size(name, size, limit)
    if size == len(content):
        return content
    stream.seek(0)
    return stream.read(size)


def check_size(name: str, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(
            f'"{name}" holds more than the limit of {limit // MEGABYTE:,} MB. '
            "Keep only the rows and columns that you need, or save expression data as h5ad."
        )


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """Bytes as text, and a note if they were not Unicode. A few words cannot tell code pages apart."""
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), []
        except (LookupError, ValueError):
            raise InputError(f'"{name}" cannot be read as "{encoding}". Try one of {quoted(ENCODINGS, 20)}.') from None
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10.0)
    # Valid UTF-8 is UTF-8. By looks alone, a table of "−1.5" would rank as Windows-1252.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f'"{name}" is not a text file that can be read. Save it as CSV in UTF-8, or name its encoding.'
        )
    if any(charset.startswith("utf") for charset in match.could_be_from_charset):
        return text, []
    advice = 'If names look garbled, name the right encoding, such as "cp1251" for Cyrillic.'
    return text, [f"The file is not Unicode, and was read as Windows-1252 (Western European). {advice}"]


def decoded_lines(upload: Upload, encoding: str | None = None) -> tuple[str, list[str]]:
    text, notes = decode(upload.content, upload.name, encoding)
    return plain_lines(text), notes


def read_text(source: Source, limit: int = MAX_TEXT_BYTES) -> str:
    return decoded_lines(Upload(source_name(source), read_bytes(source, limit)))[0]


def plain_lines(text: str) -> str:
    """The text with one kind of line ending, and without the code fence that copying may leave."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.partition("\n")[2].rstrip().removesuffix("```") if text.startswith("```") else text
