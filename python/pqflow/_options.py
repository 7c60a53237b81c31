"""Keyword options as the words of a command line, so that the command's own parser reads and checks them."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TypedDict

Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What every function takes. Each is the command line's option of that name, and None leaves it unset."""

    query: str | None
    map: Mapping[str, Path] | None
    params: Mapping[str, object] | None
    workspace: Path | None
    allow_host: str | Iterable[str] | None
    accept: str | Iterable[str] | None
    value_set: str | None
    variable_library: Path | Iterable[Path] | None
    workbook: Path | None
    trust: bool
    culture: str | None
    threads: int | None
    memory: str | int | None
    timeout: float | None
    partitioned: bool | None
    modern: bool | None
    fast_copy: bool | None


class RunOptions(Options, total=False):
    to: Path | None
    rejects: Path | None
    append: bool
    new_files_only: bool
    partition_by: str | Iterable[str] | None


_KNOWN = {*RunOptions.__annotations__, "analyze", "summary"}
_FLAGS = {"trust", "append", "new_files_only", "analyze", "summary"}
_SWITCHES = {"partitioned", "modern", "fast_copy"}


def _text(value: object) -> str:
    """A value as it would be typed."""
    match value:
        case bool():
            return "true" if value else "false"
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            size = abs(value)
            clock = (datetime.datetime.min + size - datetime.timedelta(size.days)).time()
            return f"{'-' if value.days < 0 else ''}{size.days}.{clock}"
        case os.PathLike():
            return os.fsdecode(value)
        case None | bytes() | list() | tuple() | set() | dict():
            raise TypeError(f"An option or a parameter cannot be given as {type(value).__name__}.")
    return str(value)


def _values(name: str, value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (f"{_text(key)}={_text(item)}" for key, item in value.items())
    elif name in _SWITCHES and isinstance(value, bool):
        yield "on" if value else "off"
    elif name == "memory" and isinstance(value, int):
        yield f"{value / 2**20}MB"
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        yield from map(_text, value)
    else:
        yield _text(value)


def words(verb: str, path: Path | None, options: Mapping[str, object]) -> list[str]:
    """The command line for `verb`, without the program's name."""
    found = [verb]
    for name, value in options.items():
        if name not in _KNOWN:
            raise TypeError(f"{verb}() got an unexpected keyword argument {name!r}")
        option = "--param" if name == "params" else "--" + name.replace("_", "-")
        if name in _FLAGS:
            if not isinstance(value, bool | None):
                raise TypeError(f"{name} takes True or False.")
            found += [option] if value else []
        elif value is not None:
            for text in _values(name, value):
                found += [f"{option}={text}"] if text else [option, text]
    return found if path is None else [*found, "--", os.fspath(path)]
