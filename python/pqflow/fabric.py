"""What a notebook in Microsoft Fabric provides: OneLake, its default lakehouse, and dataflows by name."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from pqflow._options import Path
from pqflow.errors import UsageError

if TYPE_CHECKING:
    import pathlib

_ONELAKE = "https://onelake.dfs.fabric.microsoft.com"
_ONELAKE_ADDRESS = re.compile(r"\w+://[^/]*onelake\.(dfs|blob)\.fabric\.microsoft\.com(/|$)")
_IN_DEFAULT_LAKEHOUSE = re.compile(r"(?:/lakehouse/default/)?((?:Files|Tables)(?:/.*)?)")


class OneLake:
    """How the engine reaches OneLake as the notebook's user."""

    def __init__(self, utils: Any, writable: bool, maps: dict[str, Path]) -> None:
        self._utils = utils
        self.maps = maps  # To the default lakehouse. Any other map of the same path wins.
        self.writable = writable
        self.address = _ONELAKE
        endpoint: str = utils.conf.get("trident.onelake.endpoint") or _ONELAKE
        self.endpoint = endpoint.rstrip("/") if "://" in endpoint else f"https://{endpoint}"
        self.workspace_id: str = utils.runtime.context["currentWorkspaceId"]
        self.workspace_name: str = utils.runtime.context.get("currentWorkspaceName") or self.workspace_id

    def token(self) -> str:
        """The engine asks at first use, and again when the token nears its end or is refused."""
        token: str = self._utils.credentials.getToken("storage")
        if not token:
            raise ValueError("the token is empty")
        return token


def _notebook_utils() -> Any:
    """None outside Fabric. Synapse has a module of this name too, and so does a package of stubs."""
    if "notebookutils" not in sys.modules and importlib.util.find_spec("notebookutils") is None:
        return None
    utils = importlib.import_module("notebookutils")
    context = getattr(getattr(utils, "runtime", None), "context", None)
    return utils if context and context.get("currentWorkspaceId") else None


def place(options: Mapping[str, Any]) -> tuple[dict[str, Any], OneLake | None]:
    """The options with Fabric's short names spelt out, and in a Fabric notebook the way to OneLake."""
    placed = dict(options)
    workspace = placed.get("workspace")
    utils = _notebook_utils()
    if workspace == "onelake":
        if utils is None:
            raise UsageError(
                'workspace="onelake" needs a Fabric notebook. Elsewhere, give the address of OneLake, and a '
                'connection in pqflow.toml. For a folder of that name, write "./onelake".'
            )
        workspace = placed["workspace"] = _ONELAKE
    if utils is None:
        return placed, None

    maps: dict[str, Path] = {}
    context = utils.runtime.context
    if context.get("defaultLakehouseId"):
        lakehouse = f"{_ONELAKE}/{context['defaultLakehouseWorkspaceId']}/{context['defaultLakehouseId']}"

        def spelt_out(path: Path) -> Path:
            inside = _IN_DEFAULT_LAKEHOUSE.fullmatch(os.fspath(path))
            return f"{lakehouse}/{quote(inside[1])}" if inside else path

        if _ONELAKE_ADDRESS.match(str(workspace)) and str(workspace).rstrip("/") != _ONELAKE:
            for name in ("to", "rejects"):
                if placed.get(name) and spelt_out(placed[name]) != placed[name]:
                    raise UsageError(
                        f"`{name}` names the default lakehouse, which may lie outside `workspace`. Give its whole address."
                    )

        maps = {name: spelt_out(name) for name in ("Files", "Tables")}
        placed["map"] = {source: spelt_out(target) for source, target in (placed.get("map") or {}).items()}
        placed |= {name: spelt_out(placed[name]) for name in ("to", "rejects") if placed.get(name)}
    return placed, OneLake(utils, writable=bool(_ONELAKE_ADDRESS.match(str(workspace))), maps=maps)


def fetch(name: str, *, workspace: str | None = None, folder: Path | None = None) -> pathlib.Path:
    """Saves the definition of a Dataflow Gen2 as `<folder>/<name>.Dataflow`, and returns that path.

    `workspace` is a name or an id, and by default the notebook's own. `folder` is by default a new temporary one.
    """
    from pqflow import _fabric_api  # With its imports, it would double the time that `import pqflow` takes.

    utils = _notebook_utils()
    if utils is None:
        raise UsageError(
            "pqflow.fabric.fetch needs a Fabric notebook. Elsewhere, export the dataflow with Git."
        )
    api = _fabric_api.Api(utils.credentials.getToken("pbi"))
    workspace_id = api.find(
        "workspace", "workspaces", workspace or utils.runtime.context["currentWorkspaceId"]
    )
    dataflows = f"workspaces/{workspace_id}/dataflows"
    parts = api.definition(f"{dataflows}/{api.find('dataflow', dataflows, name)}")
    return _fabric_api.save(parts, name, folder)
