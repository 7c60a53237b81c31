// The fields of a test, which filters and conditional columns share.
import type { ReactNode } from "react";
import { comparisons, type Condition, type Operand, textTests } from "../m/conditions";
import { findType, kindOfColumn } from "../m/types";
import { useDocument } from "../state/document";
import type { Table } from "../state/preview";
import { bindTo, type Bound, SelectField, TextField } from "../ui/fields";

export const firstSelected = (table: Table): string => table.selected[0] ?? table.names[0] ?? "";
export const kindIn = (table: Table, name: string): string =>
  kindOfColumn(table.columns.find((column) => column.name === name));

interface OperandProps extends Bound<Operand> {
  label: string;
  kind: string;
  /** Those that it may name. */
  columns?: string[];
}

export function OperandFields({ label, kind, columns = [], value, onChange }: OperandProps): ReactNode {
  const queries = useDocument((state) => state.outline?.queries) ?? [];
  const names = {
    column: columns,
    parameter: queries.filter((query) => query.kind === "parameter").map((query) => query.name),
    value: [],
    null: [],
  };
  const sources: [Operand["from"], string][] = [
    ["value", "Value"],
    ["null", "null"],
  ];
  if (names.column.length > 0) sources.push(["column", "Column"]);
  if (names.parameter.length > 0) sources.push(["parameter", "Parameter"]);
  const text = bindTo({ value, onChange })("text");
  return (
    <div className="operand">
      {value.from === "value" && <TextField label={label} placeholder={findType(kind)?.example} {...text} />}
      {value.from === "null" && <TextField label={label} {...text} value="null" disabled />}
      {names[value.from].length > 0 && <SelectField label={label} options={names[value.from]} {...text} />}
      <SelectField
        label={`${label}: source`}
        options={sources}
        value={value.from}
        onChange={(from) => onChange({ from, text: names[from][0] ?? "" })}
      />
    </div>
  );
}

export function ConditionFields({ table, value, onChange }: { table: Table } & Bound<Condition>): ReactNode {
  const bind = bindTo({ value, onChange });
  const kind = kindIn(table, value.column);
  return (
    <>
      <SelectField
        label="Column"
        options={table.names}
        value={value.column}
        onChange={(column) => onChange({ ...value, column, operator: "=" })}
      />
      <SelectField
        label="Operator"
        options={kind === "text" ? [...comparisons, ...textTests] : comparisons}
        {...bind("operator")}
      />
      <OperandFields label="Value" kind={kind} columns={table.names} {...bind("operand")} />
    </>
  );
}
