// The step that each click writes, named and spelt as Power Query Online does it.
import {
  type Code,
  field,
  fieldName,
  joined,
  list,
  m,
  previous,
  queryName,
  syntax,
  text,
  texts,
  unusedName,
  value,
} from "./code";

export interface NewStep {
  name: string;
  code: Code;
}

function step(name: string, callee: string, ...rest: Code[]): NewStep {
  return { name, code: m`${syntax(callee)}(${joined([previous, ...rest])})` };
}

const pairs = (columns: string[], second: Code): Code =>
  list(columns.map((column) => list([text(column), second])));
const ifAny = (columns: string[]): Code[] => (columns.length > 0 ? [texts(columns)] : []);

export const chooseColumns = (columns: string[]): NewStep =>
  step("Removed other columns", "Table.SelectColumns", texts(columns));
export const removeColumns = (columns: string[]): NewStep =>
  step("Removed columns", "Table.RemoveColumns", texts(columns));
export const reorderColumns = (columns: string[]): NewStep =>
  step("Reordered columns", "Table.ReorderColumns", texts(columns));
export const renameColumn = (from: string, to: string): NewStep =>
  step("Renamed columns", "Table.RenameColumns", list([texts([from, to])]));
export const duplicateColumn = (from: string, to: string): NewStep =>
  step("Duplicated column", "Table.DuplicateColumn", text(from), text(to));

export function changeType(columns: string[], type: string, locale?: string): NewStep {
  const types = pairs(columns, syntax(type));
  return locale === undefined
    ? step("Changed column type", "Table.TransformColumnTypes", types)
    : step("Changed column type with locale", "Table.TransformColumnTypes", types, text(locale));
}

export const filterRows = (test: Code): NewStep => step("Filtered rows", "Table.SelectRows", m`each ${test}`);
export const keepTopRows = (count: string): NewStep =>
  step("Kept top rows", "Table.FirstN", value(count, "number"));
export const removeTopRows = (count: string): NewStep =>
  step("Removed top rows", "Table.Skip", value(count, "number"));
export const removeDuplicates = (columns: string[]): NewStep =>
  step("Removed duplicates", "Table.Distinct", ...ifAny(columns));
export const removeErrors = (columns: string[]): NewStep =>
  step("Removed errors", "Table.RemoveRowsWithErrors", ...ifAny(columns));
export const keepErrors = (columns: string[]): NewStep =>
  step("Kept errors", "Table.SelectRowsWithErrors", ...ifAny(columns));
export const promoteHeaders = (): NewStep =>
  step("Promoted headers", "Table.PromoteHeaders", m`[PromoteAllScalars = true]`);
export const fillDown = (columns: string[]): NewStep => step("Filled down", "Table.FillDown", texts(columns));
export const fillUp = (columns: string[]): NewStep => step("Filled up", "Table.FillUp", texts(columns));

export interface SortKey {
  column: string;
  order: string;
}
export function sortRows(keys: SortKey[]): NewStep {
  return step(
    "Sorted rows",
    "Table.Sort",
    list(keys.map((key) => list([text(key.column), syntax(key.order)]))),
  );
}

export function replaceValues(columns: string[], from: Code, to: Code, wholeCell: boolean): NewStep {
  const replacer = syntax(wholeCell ? "Replacer.ReplaceValue" : "Replacer.ReplaceText");
  return step("Replaced value", "Table.ReplaceValue", from, to, replacer, texts(columns));
}

export const replaceErrors = (columns: string[], to: Code): NewStep =>
  step("Replaced errors", "Table.ReplaceErrorValues", pairs(columns, to));

export function formatText(name: string, callee: string, columns: string[]): NewStep {
  return step(name, "Table.TransformColumns", pairs(columns, m`${syntax(callee)}, type nullable text`));
}

export interface Split {
  column: string;
  at: "each" | "first" | "last" | "position";
  delimiter: string;
  position: string;
  into: "columns" | "rows";
  count: number;
  /** Pieces beyond `count` become errors, where Power Query would drop them. */
  strict: boolean;
}
export function splitColumn(split: Split, taken: string[]): NewStep {
  const { column, at } = split;
  const splitter = {
    each: m`Splitter.SplitTextByDelimiter(${text(split.delimiter)}, QuoteStyle.None)`,
    first: m`Splitter.SplitTextByEachDelimiter(${texts([split.delimiter])}, QuoteStyle.None, false)`,
    last: m`Splitter.SplitTextByEachDelimiter(${texts([split.delimiter])}, QuoteStyle.None, true)`,
    position: m`Splitter.SplitTextByPositions({0, ${value(split.position, "number")}})`,
  }[at];
  const name = at === "position" ? "Split column by positions" : "Split column by delimiter";
  if (split.into === "rows") {
    const lists = m`Table.TransformColumns(${previous}, ${pairs([column], splitter)})`;
    return { name, code: m`Table.ExpandListColumn(${lists}, ${text(column)})` };
  }
  const names = Array.from({ length: at === "each" ? split.count : 2 }, (_, index) =>
    unusedName(`${column}.${index + 1}`, taken),
  );
  const extras = at === "each" && split.strict ? [m`null`, m`ExtraValues.Error`] : [];
  return step(name, "Table.SplitColumn", text(column), splitter, texts(names), ...extras);
}

export function addColumn(stepName: string, column: string, expression: Code, type?: string): NewStep {
  const added = step(stepName, "Table.AddColumn", text(column), m`each ${expression}`);
  if (!type) return added;
  return { ...added, code: m`Table.TransformColumnTypes(${added.code}, ${pairs([column], syntax(type))})` };
}

export function conditional(clauses: { test: Code; result: Code }[], otherwise: Code): Code {
  return joined([...clauses.map(({ test, result }) => m`if ${test} then ${result}`), otherwise], " else ");
}

export function addIndex(column: string, start: string, increment: string): NewStep {
  const type = syntax(
    [start, increment].every((number) => Number.isInteger(Number(number))) ? "Int64.Type" : "type number",
  );
  return step(
    "Added index",
    "Table.AddIndexColumn",
    text(column),
    value(start, "number"),
    value(increment, "number"),
    type,
  );
}

export interface Aggregate {
  name: string;
  operation: string;
  column: string;
}
export const wholeGroupOperations: Partial<Record<string, Code>> = {
  count: m`each Table.RowCount(_), Int64.Type`,
  all: m`each _, type table`,
};
export function groupRows(
  keys: string[],
  aggregates: Aggregate[],
  kindOf: (column: string) => string,
): NewStep {
  const spelt = aggregates.map(({ name, operation, column }) => {
    const kind =
      /Min|Max/.test(operation) || /date|time|duration/.test(kindOf(column)) ? kindOf(column) : "number";
    const ofColumn =
      operation === "distinct"
        ? m`each List.Count(List.Distinct(${field(column)})), Int64.Type`
        : m`each ${syntax(operation)}(${field(column)}), type nullable ${syntax(kind)}`;
    return list([text(name), wholeGroupOperations[operation] ?? ofColumn]);
  });
  return step("Grouped rows", "Table.Group", texts(keys), list(spelt));
}

export function mergeQueries(
  other: string,
  keys: { left: string; right: string }[],
  kind: string,
  column: string,
): NewStep {
  const [left, right] = [texts(keys.map((key) => key.left)), texts(keys.map((key) => key.right))];
  return step(
    "Merged queries",
    "Table.NestedJoin",
    left,
    queryName(other),
    right,
    text(column),
    syntax(kind),
  );
}

export function appendQueries(others: string[]): NewStep {
  return { name: "Appended query", code: m`Table.Combine(${list([previous, ...others.map(queryName)])})` };
}

export function expandColumn(column: string, kind: string, fields: string[], names: string[]): NewStep {
  const name = `Expanded ${column}`;
  if (kind === "list") return step(name, "Table.ExpandListColumn", text(column));
  const callee = kind === "table" ? "Table.ExpandTableColumn" : "Table.ExpandRecordColumn";
  return step(name, callee, text(column), texts(fields), texts(names));
}

export function pivotColumn(column: string, isText: boolean, values: string, aggregate: string): NewStep {
  const table = isText ? previous : changeType([column], "type text").code;
  const names = m`List.Distinct(${table}${field(column)})`;
  const parts = [table, names, text(column), text(values), ...(aggregate ? [syntax(aggregate)] : [])];
  return { name: "Pivoted column", code: m`Table.Pivot(${joined(parts)})` };
}

/** With `keep`, the columns that stay; otherwise those to unpivot. */
export function unpivot(name: string, columns: string[], keep: boolean, taken: string[]): NewStep {
  const names = ["Attribute", "Value"].map((each) => text(unusedName(each, taken)));
  return step(name, keep ? "Table.UnpivotOtherColumns" : "Table.Unpivot", texts(columns), ...names);
}

/** Into a row, by its position or by literals from the server; and then into a field. */
export function drillDown(row: number | [string, string][] | null, name: string | null): NewStep {
  const key = Array.isArray(row)
    ? m`[${joined(row.map(([column, literal]) => m`${fieldName(column)} = ${syntax(literal)}`))}]`
    : syntax(String(row));
  return {
    name: "Navigation",
    code: [...previous, ...(row === null ? [] : list([key])), ...(name === null ? [] : field(name))],
  };
}

/** What turns a value of each kind into a table, by the label of its button. */
export const conversions: Partial<Record<string, [string, NewStep][]>> = {
  list: [
    [
      "To table",
      step(
        "Converted to table",
        "Table.FromList",
        m`Splitter.SplitByNothing(), null, null, ExtraValues.Error`,
      ),
    ],
  ],
  record: [["To table", step("Converted to table", "Record.ToTable")]],
  binary: [
    [
      "Open as CSV",
      step(
        "Imported CSV",
        "Csv.Document",
        m`[Delimiter = ",", Encoding = 65001, QuoteStyle = QuoteStyle.Csv]`,
      ),
    ],
    ["Open as Excel", step("Imported Excel workbook", "Excel.Workbook", m`null, true`)],
    ["Open as JSON", step("Imported JSON", "Json.Document")],
    ["Open as Parquet", step("Imported Parquet", "Parquet.Document")],
  ],
};
