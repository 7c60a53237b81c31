"""The calls of Fabric's REST API that lead from a dataflow's name to its definition."""

from __future__ import annotations

import base64
import json
import pathlib
import re
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from email.message import Message
from typing import Any
from urllib.parse import quote, unquote

from pqflow._options import Path
from pqflow.errors import Error, UsageError

ADDRESS = "https://api.fabric.microsoft.com/v1"

_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_REQUEST_SECONDS = 60
_PATIENCE_SECONDS = 600
_BUSY = (429, 502, 503, 504)
# Nothing else is saved, so a reply can neither choose a path nor bring settings.
_PARTS = ("mashup.pq", "queryMetadata.json", "dataflow-content.json", ".platform")


def _failure(message: str, hint: str = "") -> Error:
    return Error(f"DataSource.Error: {message} {hint}".strip(), "DataSource.Error", message, hint)


class Api:
    """It builds every address itself, so the token goes to no host that a reply names."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._deadline = time.monotonic() + _PATIENCE_SECONDS

    def find(self, kind: str, collection: str, name: str) -> str:
        """The id of the one item with this name. An id stands for itself."""
        if _GUID.fullmatch(name):
            return name
        items = list(self._items(collection))
        ids = [quote(item["id"], safe="") for item in items if item["displayName"] == name]
        if len(ids) > 1:
            raise UsageError(f"More than one {kind} is named {name!r}. Give one of the ids {', '.join(ids)}.")
        if not ids:
            names = sorted(item["displayName"] for item in items)
            raise UsageError(f"There is no {kind} named {name!r}. These are visible: {names}.")
        return ids[0]

    def definition(self, item: str) -> dict[str, bytes]:
        headers, reply = self._send("POST", f"{item}/getDefinition")
        if "definition" not in reply:
            reply = self._await(f"operations/{quote(headers.get('x-ms-operation-id', ''), safe='')}", headers)
        return {part["path"]: base64.b64decode(part["payload"]) for part in reply["definition"]["parts"]}

    def _items(self, collection: str) -> Iterator[dict[str, Any]]:
        query = ""
        while True:
            _, page = self._send("GET", collection + query)
            yield from page["value"]
            if not page.get("continuationToken"):
                return
            query = "?continuationToken=" + quote(
                unquote(page["continuationToken"]), safe=""
            )  # It may come escaped.

    def _await(self, operation: str, headers: Message) -> dict[str, Any]:
        while True:
            self._pause(headers)
            headers, state = self._send("GET", operation)
            if state["status"] == "Succeeded":
                return self._send("GET", f"{operation}/result")[1]
            if state["status"] == "Failed":
                raise _failure(f"Fabric could not give the definition: {state.get('error')}.")

    def _pause(self, headers: Message) -> None:
        asked = headers.get("Retry-After", "")
        seconds = int(asked) if asked.isdecimal() else 1
        if time.monotonic() + seconds > self._deadline:
            raise _failure(
                f"Fabric gave no definition within {_PATIENCE_SECONDS} seconds.", "Try again later."
            )
        time.sleep(seconds)

    def _send(self, method: str, path: str) -> tuple[Message, dict[str, Any]]:
        url = f"{ADDRESS}/{path}"
        while True:
            request = urllib.request.Request(url, b"" if method == "POST" else None, method=method)
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            try:
                with urllib.request.urlopen(request, timeout=_REQUEST_SECONDS) as response:
                    return response.headers, json.loads(response.read() or "null") or {}
            except urllib.error.HTTPError as refusal:
                if refusal.code in _BUSY:
                    self._pause(refusal.headers)
                    continue
                said = refusal.read().decode(errors="replace").replace(self._token, "***")[:500]
                hint = "Fetching a definition needs read and write permission on the dataflow."
                message = f"{url!r} answered with {refusal.code}: {said}"
                raise _failure(message, hint if refusal.code in (401, 403) else "") from None
            except (OSError, ValueError) as problem:
                raise _failure(f"{url!r} gave no usable answer: {problem}") from None


def save(parts: dict[str, bytes], name: str, folder: Path | None) -> pathlib.Path:
    parent = pathlib.Path(tempfile.mkdtemp(prefix="pqflow-") if folder is None else folder)
    saved = parent / (re.sub(r"[/\0]", "_", name) + ".Dataflow")
    saved.mkdir(parents=True, exist_ok=True)
    for part in _PARTS:
        (saved / part).unlink(missing_ok=True)
        if part in parts:
            (saved / part).write_bytes(parts[part])
    return saved
