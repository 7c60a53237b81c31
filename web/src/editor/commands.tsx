// The menus that transform the table on show.
import {
  ArrowDownAZ,
  ArrowLeftRight,
  ArrowUpZA,
  Copy,
  Funnel,
  Group,
  Pencil,
  Replace,
  Split,
  Trash2,
  UnfoldHorizontal,
} from "lucide-react";
import type { ComponentType } from "react";
import { ConditionalColumnDialog, CustomColumnDialog, IndexColumnDialog } from "../dialogs/addColumn";
import {
  ChooseColumnsDialog,
  LocaleTypeDialog,
  RenameColumnDialog,
  ReplaceDialog,
  ReplaceErrorsDialog,
  SplitDialog,
} from "../dialogs/columns";
import { AppendDialog, ExpandDialog, GroupDialog, MergeDialog, PivotDialog } from "../dialogs/reshape";
import { FilterDialog, KeepTopRowsDialog, RemoveTopRowsDialog, SortDialog } from "../dialogs/rows";
import { unusedName } from "../m/code";
import * as write from "../m/transforms";
import { columnTypes } from "../m/types";
import { addStep } from "../state/document";
import { currentTable, type Table } from "../state/preview";
import { type MenuItem, type MenuItems, showDialog } from "../state/shell";
import { iconOfType } from "./icons";

function command(
  label: string,
  allowed: (table: Table) => boolean,
  run: (table: Table) => Promise<void> | void,
): MenuItem {
  const table = currentTable();
  return table && allowed(table) ? { label, run: () => run(table) } : { label, disabled: true };
}

const always = (): boolean => true;
const hasSelection = (table: Table): boolean => table.selected.length > 0;

function asking(
  label: string,
  Dialog: ComponentType<{ table: Table }>,
  allowed = (table: Table) => table.names.length > 0,
): MenuItem {
  return command(`${label}…`, allowed, (table) => showDialog(<Dialog table={table} />));
}

const onTable = (label: string, step: (table: Table) => write.NewStep): MenuItem =>
  command(label, always, (table) => addStep(step(table)));

function onSelection(label: string, step: (selected: string[], table: Table) => write.NewStep): MenuItem {
  return command(label, hasSelection, (table) => addStep(step(table.selected, table)));
}

function submenu(label: string, items: MenuItems): MenuItem {
  return { label, items, disabled: items.every((item) => !item || item.disabled) };
}

const othersOf = ({ names, selected }: Table): string[] => names.filter((name) => !selected.includes(name));

/** `position` is among the columns that do not move. */
export function moveSelectionTo(table: Table, position: number): write.NewStep {
  return write.reorderColumns(othersOf(table).toSpliced(Math.max(position, 0), 0, ...table.selected));
}

function moves(): MenuItem {
  const start = ({ names, selected }: Table) => names.findIndex((name) => selected.includes(name));
  const move = (label: string, to: (table: Table) => number) =>
    onSelection(label, (_, table) => moveSelectionTo(table, to(table)));
  const items = [
    move("Left", (table) => start(table) - 1),
    move("Right", (table) => start(table) + 1),
    move("To beginning", () => 0),
    move("To end", (table) => table.names.length),
  ];
  return { ...submenu("Move", items), icon: ArrowLeftRight };
}

export function typeItems(): MenuItems {
  const changes = columnTypes.map(({ label, code }) => ({
    ...onSelection(label, (selected) => write.changeType(selected, code)),
    icon: iconOfType(code),
  }));
  return [...changes, null, asking("Using locale", LocaleTypeDialog, hasSelection)];
}

function sorts(): MenuItems {
  const by = (order: string) => (selected: string[]) =>
    write.sortRows(selected.map((column) => ({ column, order })));
  return [
    { ...onSelection("Sort ascending", by("Order.Ascending")), icon: ArrowDownAZ },
    { ...onSelection("Sort descending", by("Order.Descending")), icon: ArrowUpZA },
  ];
}

function unpivots(): MenuItem {
  return submenu("Unpivot", [
    onSelection("Unpivot columns", (_, table) =>
      write.unpivot("Unpivoted columns", othersOf(table), true, othersOf(table)),
    ),
    onSelection("Unpivot other columns", (selected) =>
      write.unpivot("Unpivoted other columns", selected, true, selected),
    ),
    onSelection("Unpivot only selected columns", (selected, table) =>
      write.unpivot("Unpivoted only selected columns", selected, false, othersOf(table)),
    ),
  ]);
}

function formats(): MenuItem {
  const format = (label: string, name: string, callee: string) =>
    onSelection(label, (selected) => write.formatText(name, callee, selected));
  return submenu("Format text", [
    format("Trim", "Trimmed text", "Text.Trim"),
    format("lowercase", "Lowercased text", "Text.Lower"),
    format("UPPERCASE", "Uppercased text", "Text.Upper"),
    format("Capitalize Each Word", "Capitalized each word", "Text.Proper"),
  ]);
}

export const isExpandable = (kind: string): boolean => ["table", "record", "list"].includes(kind);
const selectedKind = (table: Table): string =>
  table.columns.find((each) => each.name === table.selected[0])?.profile.kind ?? "";

export const filter = (): MenuItem => ({ ...asking("Filter rows", FilterDialog), icon: Funnel });
export const expand = (): MenuItem => ({
  ...asking("Expand", ExpandDialog, (table) => isExpandable(selectedKind(table))),
  icon: UnfoldHorizontal,
});
export const rename = (): MenuItem => ({
  ...asking("Rename", RenameColumnDialog, hasSelection),
  icon: Pencil,
  keys: "F2",
});
export const remove = (): MenuItem => ({
  ...onSelection("Remove columns", write.removeColumns),
  icon: Trash2,
  keys: "Delete",
});
const removeOthers = (): MenuItem => onSelection("Remove other columns", write.chooseColumns);
const replace = (): MenuItem => ({ ...asking("Replace values", ReplaceDialog, hasSelection), icon: Replace });
const replaceErrors = (): MenuItem => asking("Replace errors", ReplaceErrorsDialog, hasSelection);
const split = (): MenuItem => ({ ...asking("Split column", SplitDialog), icon: Split });
const group = (): MenuItem => ({ ...asking("Group by", GroupDialog), icon: Group });
const fills = (): MenuItem =>
  submenu("Fill", [onSelection("Down", write.fillDown), onSelection("Up", write.fillUp)]);

function duplicate(): MenuItem {
  const step = ([column = ""]: string[], table: Table) =>
    write.duplicateColumn(column, unusedName(`${column} - Copy`, table.names));
  return { ...onSelection("Duplicate column", step), icon: Copy };
}

/** Judged by the selected columns, or by all of them if none is selected. */
function cleanUps(): MenuItems {
  return [
    onTable("Remove duplicates", (table) => write.removeDuplicates(table.selected)),
    onTable("Remove errors", (table) => write.removeErrors(table.selected)),
  ];
}

export const columnsMenu = (): MenuItems => [
  asking("Choose columns", ChooseColumnsDialog),
  remove(),
  removeOthers(),
  null,
  rename(),
  moves(),
  submenu("Change type", typeItems()),
];

export const rowsMenu = (): MenuItems => [
  filter(),
  { ...asking("Sort", SortDialog), icon: ArrowDownAZ },
  null,
  ...cleanUps(),
  onTable("Keep errors", (table) => write.keepErrors(table.selected)),
  null,
  asking("Keep top rows", KeepTopRowsDialog),
  asking("Remove top rows", RemoveTopRowsDialog),
  onTable("Use first row as headers", write.promoteHeaders),
];

export const transformMenu = (): MenuItems => [
  replace(),
  replaceErrors(),
  fills(),
  split(),
  formats(),
  null,
  group(),
  asking("Pivot column", PivotDialog),
  unpivots(),
  expand(),
];

export const addColumnMenu = (): MenuItems => [
  asking("Custom column", CustomColumnDialog, always),
  asking("Conditional column", ConditionalColumnDialog),
  asking("Index column", IndexColumnDialog, always),
  duplicate(),
];

export const combineMenu = (): MenuItems => [
  asking("Merge queries", MergeDialog),
  asking("Append queries", AppendDialog, always),
];

export const headerMenu = (): MenuItems => [
  ...sorts(),
  expand().disabled ? filter() : expand(),
  null,
  submenu("Change type", typeItems()),
  rename(),
  moves(),
  duplicate(),
  remove(),
  removeOthers(),
  null,
  ...cleanUps(),
  replace(),
  replaceErrors(),
  fills(),
  split(),
  formats(),
  null,
  group(),
  unpivots(),
];
