// The headers of the main grid, through which columns are selected and transformed.
import { ChevronDown, UnfoldHorizontal } from "lucide-react";
import { type KeyboardEvent, memo, type MouseEvent, type ReactNode } from "react";
import type { Column, Profile } from "../api";
import { findType } from "../m/types";
import { addStep } from "../state/document";
import { currentTable, usePreview } from "../state/preview";
import { attempt, type MenuItem, type MenuItems, showMenu } from "../state/shell";
import { IconButton } from "../ui/basics";
import { ColumnProfile } from "./ColumnProfile";
import {
  expand,
  filter,
  headerMenu,
  isExpandable,
  moveSelectionTo,
  remove,
  rename,
  typeItems,
} from "./commands";
import { iconOfType } from "./icons";

type Modifiers = Pick<MouseEvent, "ctrlKey" | "metaKey" | "shiftKey">;

function selectColumn(name: string, { ctrlKey, metaKey, shiftKey }: Modifiers): void {
  const { selectedColumns: before, preview } = usePreview.getState();
  const names = preview?.columns.map((column) => column.name) ?? [];
  const ends = [names.indexOf(before[0] ?? name), names.indexOf(name)];
  const toggled = before.includes(name) ? before.filter((each) => each !== name) : [...before, name];
  const range = names.slice(Math.min(...ends), Math.max(...ends) + 1);
  usePreview.setState({ selectedColumns: ctrlKey || metaKey ? toggled : shiftKey ? range : [name] });
}

/** An action on one of the selected columns is on all of them. */
function include(name: string): void {
  if (!usePreview.getState().selectedColumns.includes(name)) usePreview.setState({ selectedColumns: [name] });
}

function openMenu(name: string, anchor: Element | DOMRect, items: () => MenuItems): void {
  include(name);
  showMenu(`Column ${name}`, anchor, items);
}

/** For a command that takes one column. */
function perform(name: string, command: () => MenuItem): void {
  usePreview.setState({ selectedColumns: [name] });
  attempt(() => command().run?.());
}

export function onHeaderKey(event: KeyboardEvent, { name }: Column, element: Element): boolean {
  if (event.key === " ")
    selectColumn(name, { ctrlKey: !event.shiftKey, metaKey: false, shiftKey: event.shiftKey });
  else if (["Enter", "ContextMenu", "F10"].includes(event.key))
    openMenu(name, element.firstElementChild?.firstElementChild ?? element, headerMenu);
  else if (event.key === "ArrowDown") perform(name, filter);
  else if (event.key === "F2") perform(name, rename);
  else if (event.key === "Delete") {
    include(name);
    attempt(() => remove().run?.());
  } else return false;
  return true;
}

function dropOn(name: string): void {
  const table = currentTable();
  if (!table || table.selected.includes(name)) return;
  const rightwards = table.names.indexOf(table.selected[0] ?? "") < table.names.indexOf(name);
  const position = table.names.filter((each) => !table.selected.includes(each)).indexOf(name);
  attempt(() => addStep(moveSelectionTo(table, position + (rightwards ? 1 : 0))));
}

const draggedColumn = "application/x-pqflow-column";

export const ColumnHeader = memo(function ColumnHeader({
  column,
  profile,
}: {
  column: Column;
  profile?: Profile;
}): ReactNode {
  const { name, type } = column;
  const button = (run: (element: Element) => void) => ({
    tabIndex: -1,
    onMouseDown(event: MouseEvent) {
      event.preventDefault();
      event.currentTarget.closest<HTMLElement>("[role=grid]")?.focus();
    },
    onClick(event: MouseEvent) {
      event.stopPropagation();
      run(event.currentTarget);
    },
  });
  return (
    <div
      className="column-header"
      draggable
      onClick={(event) => selectColumn(name, event)}
      onContextMenu={(event) => {
        event.preventDefault();
        openMenu(name, new DOMRect(event.clientX, event.clientY), headerMenu);
      }}
      onDragStart={(event) => {
        event.dataTransfer.setData(draggedColumn, name);
        include(name);
      }}
      onDragOver={(event) => event.dataTransfer.types.includes(draggedColumn) && event.preventDefault()}
      onDrop={() => dropOn(name)}
    >
      <div className="title">
        <IconButton
          icon={iconOfType(type)}
          label={`Type: ${findType(type)?.label ?? type}`}
          {...button((element) => openMenu(name, element, typeItems))}
        />
        <span title={name} onDoubleClick={() => perform(name, rename)}>
          {name}
        </span>
        {isExpandable(column.profile.kind) && (
          <IconButton icon={UnfoldHorizontal} label="Expand" {...button(() => perform(name, expand))} />
        )}
        <IconButton
          icon={ChevronDown}
          label="Column menu"
          {...button((element) => openMenu(name, element, headerMenu))}
        />
      </div>
      {profile && <ColumnProfile profile={profile} />}
    </div>
  );
});
