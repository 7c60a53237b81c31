from collections.abc import Callable
from typing import Any

from pqflow._jupyter import Running
from pqflow.fabric import OneLake

_OnProgress = Callable[[Running], None]

VERSION: str

class Rows:
    def count(self) -> int: ...
    def names(self) -> list[str]: ...
    def schema(self) -> object: ...
    def stream(self) -> object: ...

def run(
    words: list[str], onelake: OneLake | None, on_progress: _OnProgress | None, /
) -> tuple[str, str, list[str]]: ...
def evaluate(
    words: list[str],
    text: str | None,
    inputs: dict[str, object],
    onelake: OneLake | None,
    on_progress: _OnProgress | None,
    /,
) -> tuple[Any, list[tuple[str, int, str]]]: ...
def check(words: list[str], onelake: OneLake | None, /) -> tuple[str, str]: ...
def explain(words: list[str], onelake: OneLake | None, /) -> str: ...
def runs(words: list[str], /) -> tuple[list[str], list[str], list[str]]: ...
