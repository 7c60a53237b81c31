// The dialogs about the dataflow as a whole.
import { type ReactNode, useState } from "react";
import type { Options, Outline } from "../api";
import { edit, open, saveAs, useDocument } from "../state/document";
import { showDialog } from "../state/shell";
import { Button } from "../ui/basics";
import { Dialog } from "../ui/Dialog";
import { CheckField, CultureField, TextField, useFields } from "../ui/fields";
import { useCall } from "../ui/useCall";

const labels: Record<keyof Options, string> = {
  partitioned: "Partitioned compute",
  modern: "Modern evaluator",
  fast_copy: "Fast Copy",
  culture: "Culture",
};

export function OptionsDialog({ outline }: { outline: Outline }): ReactNode {
  const { draft } = useDocument.getState();
  const [options, bind] = useFields<Options>(outline);
  const overridden = useCall("settings", { draft }).reply?.overridden ?? [];
  const names = Object.keys(labels) as (keyof Options)[];
  const changed = Object.fromEntries(
    names.filter((name) => options[name] !== outline[name]).map((name) => [name, options[name]]),
  );
  const fixed = names.filter((name) => overridden.includes(name)).map((name) => labels[name]);
  return (
    <Dialog
      title="Options"
      about="Results do not depend on the three switches."
      disabled={draft.read_only}
      onSubmit={() => edit([{ verb: "set_options", ...changed }])}
    >
      <CheckField
        label={labels.partitioned}
        hint="Read files and other pieces in parallel."
        {...bind("partitioned")}
      />
      <CheckField label={labels.modern} hint="Evaluate a column at a time." {...bind("modern")} />
      <CheckField
        label={labels.fast_copy}
        hint="Move Parquet to a table without decoding it."
        {...bind("fast_copy")}
      />
      <CultureField label={labels.culture} {...bind("culture")} />
      {fixed.length > 0 && (
        <p className="hint warning">
          The command line or pqflow.toml overrules what is saved for: {fixed.join(", ")}.
        </p>
      )}
    </Dialog>
  );
}

export function SaveAsDialog(): ReactNode {
  const { draft, outline } = useDocument.getState();
  const [path, setPath] = useState(
    `${draft.path.replace(/(\.\w+)?\/?$/, "")}${draft.read_only ? "" : " copy"}.Dataflow`,
  );
  return (
    <Dialog
      title="Save as dataflow"
      about="Writes a new Dataflow Gen2 export, and opens that."
      action="Save"
      onSubmit={() => saveAs(path)}
    >
      <TextField label="New folder" required value={path} onChange={setPath} />
      {outline?.left_out.map((note) => (
        <p key={note} className="hint warning">
          {note}
        </p>
      ))}
    </Dialog>
  );
}

/** For leaving edits that are not saved, by choice or because the files changed. */
export function DiscardDialog({ title, about, path }: Record<"title" | "about" | "path", string>): ReactNode {
  const copy = <Button onClick={() => showDialog(<SaveAsDialog />)}>Save a copy…</Button>;
  return (
    <Dialog
      title={title}
      about={about}
      action="Discard my edits"
      otherActions={copy}
      onSubmit={() => open(path)}
    />
  );
}

const shortcuts = [
  ["F6", "Go to the next pane"],
  ["Ctrl+S", "Save"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["Enter", "Open the menu of a query, step or column, or a cell's details"],
  ["F2, Delete", "Rename or delete a query, step or column"],
  ["Alt+Up, Alt+Down", "Move a step"],
  ["Space", "Select a column; with Shift, a range"],
  ["Alt+Down", "Filter by a column"],
  ["+, -", "Widen or narrow a column"],
  ["Ctrl+Space", "Complete a name in M"],
  ["Shift+Enter", "Start a line in the formula bar"],
];

export function HelpDialog(): ReactNode {
  const licences = (
    <a href={`/licenses.txt${location.search}`} target="_blank">
      Licences
    </a>
  );
  return (
    <Dialog title="Keyboard shortcuts" otherActions={licences}>
      <dl className="facts">
        {shortcuts.map(([keys, action]) => [<dt key="keys">{keys}</dt>, <dd key="action">{action}</dd>])}
      </dl>
    </Dialog>
  );
}
