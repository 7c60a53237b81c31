// The dialogs that change columns in place.
import { type ReactNode, useState } from "react";
import { shown } from "../api";
import { blankOperand, operandCode } from "../m/conditions";
import {
  changeType,
  chooseColumns,
  renameColumn,
  replaceErrors,
  replaceValues,
  type Split,
  splitColumn,
} from "../m/transforms";
import { typeOptions } from "../m/types";
import { addStep, useDocument } from "../state/document";
import type { Table } from "../state/preview";
import { Dialog } from "../ui/Dialog";
import { CheckField, CheckList, CultureField, SelectField, TextField, useFields } from "../ui/fields";
import { useCall } from "../ui/useCall";
import { firstSelected, kindIn, OperandFields } from "./conditions";

const inSelection = (table: Table): string => `In ${table.selected.join(", ")}.`;

export function ChooseColumnsDialog({ table }: { table: Table }): ReactNode {
  const [kept, setKept] = useState(table.names);
  return (
    <Dialog title="Choose columns" disabled={kept.length === 0} onSubmit={() => addStep(chooseColumns(kept))}>
      <CheckList label="Columns to keep" choices={table.names} value={kept} onChange={setKept} />
    </Dialog>
  );
}

export function RenameColumnDialog({ table }: { table: Table }): ReactNode {
  const column = firstSelected(table);
  const [name, setName] = useState(column);
  return (
    <Dialog
      title="Rename column"
      disabled={name === "" || table.names.includes(name)}
      onSubmit={() => addStep(renameColumn(column, name))}
    >
      <TextField label="New name" value={name} onChange={setName} />
      {name !== column && table.names.includes(name) && <p className="hint">Another column has that name.</p>}
    </Dialog>
  );
}

export function LocaleTypeDialog({ table }: { table: Table }): ReactNode {
  const [{ type, locale }, bind] = useFields({
    type: "type number",
    locale: useDocument.getState().outline?.culture ?? "",
  });
  return (
    <Dialog
      title="Change type with locale"
      about="The locale says how the text spells its numbers and dates."
      onSubmit={() => addStep(changeType(table.selected, type, locale))}
    >
      <SelectField label="Data type" options={typeOptions} {...bind("type")} />
      <CultureField label="Locale" {...bind("locale")} />
    </Dialog>
  );
}

export function ReplaceDialog({ table }: { table: Table }): ReactNode {
  const kind = kindIn(table, firstSelected(table));
  const [{ from, to, whole }, bind] = useFields({ from: blankOperand, to: blankOperand, whole: false });
  const onlyWhole = kind !== "text" || from.from === "null" || to.from === "null" || from.text === "";
  const submit = () =>
    addStep(
      replaceValues(table.selected, operandCode(from, kind), operandCode(to, kind), whole || onlyWhole),
    );
  return (
    <Dialog title="Replace values" about={inSelection(table)} onSubmit={submit}>
      <OperandFields label="Value to find" kind={kind} {...bind("from")} />
      <OperandFields label="Replace with" kind={kind} {...bind("to")} />
      {kind === "text" && <CheckField label="Match entire cell contents" {...bind("whole")} />}
    </Dialog>
  );
}

export function ReplaceErrorsDialog({ table }: { table: Table }): ReactNode {
  const kind = kindIn(table, firstSelected(table));
  const [to, setTo] = useState(blankOperand);
  return (
    <Dialog
      title="Replace errors"
      about={inSelection(table)}
      onSubmit={() => addStep(replaceErrors(table.selected, operandCode(to, kind)))}
    >
      <OperandFields label="Replace with" kind={kind} value={to} onChange={setTo} />
    </Dialog>
  );
}

const delimiters: [string, string][] = [
  [",", "Comma"],
  [";", "Semicolon"],
  [" ", "Space"],
  ["\t", "Tab"],
  ["\n", "Line feed"],
  ["", "Custom"],
];
const splitPlaces: [Split["at"], string][] = [
  ["each", "At each delimiter"],
  ["first", "At the left-most delimiter"],
  ["last", "At the right-most delimiter"],
  ["position", "At a position"],
];

export function SplitDialog({ table }: { table: Table }): ReactNode {
  const layout: Pick<Split, "at" | "into"> = { at: "each", into: "columns" };
  const [fields, bind] = useFields({
    column: firstSelected(table),
    ...layout,
    common: ",",
    custom: "",
    position: "1",
    count: "",
    strict: true,
  });
  const delimiter = fields.common || fields.custom;
  const { reply } = useCall("values", { id: table.id, column: table.names.indexOf(fields.column) });
  const mostPieces = Math.max(
    2,
    ...(reply?.values ?? []).map(({ cell }) => (delimiter ? shown(cell).split(delimiter).length : 0)),
  );
  const count = fields.count || String(mostPieces);
  return (
    <Dialog
      title="Split column"
      disabled={!reply}
      onSubmit={() => addStep(splitColumn({ ...fields, delimiter, count: Number(count) }, table.names))}
    >
      <div className="field-row">
        <SelectField label="Column" options={table.names} {...bind("column")} />
        <SelectField label="Split" options={splitPlaces} {...bind("at")} />
      </div>
      {fields.at === "position" ? (
        <TextField label="Number of characters" type="number" min={1} required {...bind("position")} />
      ) : (
        <div className="field-row">
          <SelectField label="Delimiter" options={delimiters} {...bind("common")} />
          {fields.common === "" && <TextField label="Custom delimiter" required {...bind("custom")} />}
        </div>
      )}
      <div className="field-row">
        <SelectField
          label="Into"
          options={[
            ["columns", "Columns"],
            ["rows", "Rows"],
          ]}
          {...bind("into")}
        />
        {fields.at === "each" && fields.into === "columns" && (
          <TextField
            label="Number of columns"
            type="number"
            min={1}
            max={1000}
            placeholder={count}
            {...bind("count")}
          />
        )}
      </div>
      {fields.at === "each" && fields.into === "columns" && (
        <CheckField
          label="More pieces than columns is an error"
          hint="Otherwise the extra pieces are dropped, as in Power Query."
          {...bind("strict")}
        />
      )}
    </Dialog>
  );
}
