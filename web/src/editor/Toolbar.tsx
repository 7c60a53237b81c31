import {
  Code,
  Columns3,
  Database,
  File,
  FilePlus,
  Files,
  Folder,
  ListPlus,
  Merge,
  Plug,
  RefreshCw,
  Rows3,
  SlidersHorizontal,
  WandSparkles,
} from "lucide-react";
import type { ReactNode } from "react";
import { AdvancedEditorDialog, ParameterDialog } from "../dialogs/query";
import { ConnectionDialog, FolderDialog } from "../dialogs/sources";
import { SurveyDialog } from "../dialogs/survey";
import { m } from "../m/code";
import { sourceQuery } from "../m/sources";
import { addQuery, selectedQuery, useDocument } from "../state/document";
import { refreshPreview } from "../state/preview";
import { attempt, type MenuItem, showDialog } from "../state/shell";
import { Button } from "../ui/basics";
import { MenuButton } from "../ui/Menu";
import { addColumnMenu, columnsMenu, combineMenu, rowsMenu, transformMenu } from "./commands";

export function getDataMenu(): MenuItem[] {
  const blank = () =>
    addQuery({ verb: "add_query", name: "Query", code: sourceQuery(m`""`), role: "staged" });
  return [
    { label: "Combine files…", icon: Files, run: () => showDialog(<SurveyDialog isFile={false} />) },
    { label: "File…", icon: File, run: () => showDialog(<SurveyDialog isFile />) },
    { label: "Folder…", icon: Folder, run: () => showDialog(<FolderDialog />) },
    { label: "Connection…", icon: Plug, run: () => showDialog(<ConnectionDialog />) },
    { label: "Blank query", icon: FilePlus, run: blank },
    { label: "Parameter…", icon: SlidersHorizontal, run: () => showDialog(<ParameterDialog />) },
  ].map((item) => ({ ...item, disabled: useDocument.getState().draft.read_only }));
}

export function Toolbar(): ReactNode {
  const query = useDocument(selectedQuery);
  return (
    <nav className="toolbar" aria-label="Transforms">
      <MenuButton label="Get data" icon={Database} items={getDataMenu} />
      <hr />
      <MenuButton label="Columns" icon={Columns3} items={columnsMenu} />
      <MenuButton label="Rows" icon={Rows3} items={rowsMenu} />
      <MenuButton label="Transform" icon={WandSparkles} items={transformMenu} />
      <MenuButton label="Add column" icon={ListPlus} items={addColumnMenu} />
      <MenuButton label="Combine" icon={Merge} items={combineMenu} />
      <hr />
      <Button
        look="quiet"
        icon={Code}
        disabled={!query}
        onClick={() => query && showDialog(<AdvancedEditorDialog query={query} />)}
      >
        Advanced editor
      </Button>
      <Button look="quiet" icon={RefreshCw} disabled={!query} onClick={() => attempt(refreshPreview)}>
        Refresh preview
      </Button>
    </nav>
  );
}
