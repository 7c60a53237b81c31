// The column types that the menus offer.
import type { Column } from "../api";

export interface ColumnType {
  label: string;
  /** As M writes it. */
  code: string;
  /** The keyword of its values. */
  kind: string;
  example: string;
}

export const columnTypes: ColumnType[] = [
  { label: "Text", code: "type text", kind: "text", example: "" },
  { label: "Whole number", code: "Int64.Type", kind: "number", example: "1250" },
  { label: "Decimal number", code: "type number", kind: "number", example: "1250.5" },
  { label: "Currency", code: "Currency.Type", kind: "number", example: "1250.5" },
  { label: "Percentage", code: "Percentage.Type", kind: "number", example: "0.25" },
  { label: "Date", code: "type date", kind: "date", example: "2026-01-31" },
  { label: "Date/Time", code: "type datetime", kind: "datetime", example: "2026-01-31T13:45:00" },
  {
    label: "Date/Time/Zone",
    code: "type datetimezone",
    kind: "datetimezone",
    example: "2026-01-31T13:45:00+01:00",
  },
  { label: "Time", code: "type time", kind: "time", example: "13:45:00" },
  { label: "Duration", code: "type duration", kind: "duration", example: "1.02:30:00" },
  { label: "True/False", code: "type logical", kind: "logical", example: "true" },
];

export const typeOptions: [string, string][] = columnTypes.map((type) => [type.code, type.label]);

/** By its code, or by the keyword or name that the server gives. */
export function findType(name: string): ColumnType | undefined {
  return columnTypes.find((type) => type.code === name || type.code === `type ${name.toLowerCase()}`);
}

/** The kind to read typed values as: that of the column's cells, whatever its declared type. */
export function kindOfColumn(column: Column | undefined): string {
  return (findType(column?.profile.kind ?? "") ?? findType(column?.type ?? ""))?.kind ?? "text";
}
