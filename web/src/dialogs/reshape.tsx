// The dialogs that group, pivot, merge, append and expand.
import { type ReactNode, useState } from "react";
import { unusedName } from "../m/code";
import {
  appendQueries,
  expandColumn,
  groupRows,
  mergeQueries,
  pivotColumn,
  wholeGroupOperations,
} from "../m/transforms";
import { kindOfColumn } from "../m/types";
import { addStep, useDocument } from "../state/document";
import type { Table } from "../state/preview";
import { FailureReport, Spinner } from "../ui/basics";
import { Dialog } from "../ui/Dialog";
import { CheckField, CheckList, Repeater, SelectField, TextField, useFields } from "../ui/fields";
import { useCall } from "../ui/useCall";
import { firstSelected, kindIn } from "./conditions";

const summaries: [string, string][] = [
  ["List.Sum", "Sum"],
  ["List.Average", "Average"],
  ["List.Median", "Median"],
  ["List.Min", "Min"],
  ["List.Max", "Max"],
];
const operations: [string, string][] = [
  ["count", "Count rows"],
  ...summaries,
  ["distinct", "Count distinct values"],
  ["all", "All rows"],
];
const joinKinds: [string, string][] = [
  ["JoinKind.LeftOuter", "Left outer: all rows of this query"],
  ["JoinKind.RightOuter", "Right outer: all rows of the other"],
  ["JoinKind.FullOuter", "Full outer: all rows of both"],
  ["JoinKind.Inner", "Inner: only rows that match"],
  ["JoinKind.LeftAnti", "Left anti: rows only in this query"],
  ["JoinKind.RightAnti", "Right anti: rows only in the other"],
];

const someNumber = (table: Table): string =>
  table.names.findLast((name) => kindIn(table, name) === "number") ?? table.names.at(-1) ?? "";

function otherQueries(): string[] {
  const { outline, query } = useDocument.getState();
  return (outline?.queries ?? [])
    .filter((each) => each.kind === "query" && each.name !== query)
    .map((each) => each.name);
}

const noOthers = "This needs a second query. Add one with Get data.";

export function GroupDialog({ table }: { table: Table }): ReactNode {
  const count = { name: "Count", operation: "count", column: someNumber(table) };
  const [{ keys, aggregates }, bind] = useFields({
    keys: table.selected.length > 0 ? table.selected : [firstSelected(table)],
    aggregates: [count],
  });
  return (
    <Dialog
      title="Group by"
      wide
      onSubmit={() => addStep(groupRows(keys, aggregates, (column) => kindIn(table, column)))}
    >
      <CheckList label="Group by" choices={table.names} {...bind("keys")} />
      <Repeater
        label="Aggregations"
        noun="aggregation"
        blank={{ ...count, name: "", operation: "List.Sum" }}
        {...bind("aggregates")}
      >
        {(bindOne, { operation }) => (
          <>
            <TextField label="New column name" required {...bindOne("name")} />
            <SelectField label="Operation" options={operations} {...bindOne("operation")} />
            <SelectField
              label="Column"
              options={wholeGroupOperations[operation] ? [] : table.names}
              {...bindOne("column")}
            />
          </>
        )}
      </Repeater>
    </Dialog>
  );
}

export function PivotDialog({ table }: { table: Table }): ReactNode {
  const values = someNumber(table);
  const [fields, bind] = useFields({
    column: firstSelected(table),
    values,
    aggregate: kindIn(table, values) === "number" ? "List.Sum" : "",
  });
  const submit = () =>
    addStep(
      pivotColumn(fields.column, kindIn(table, fields.column) === "text", fields.values, fields.aggregate),
    );
  return (
    <Dialog
      title="Pivot column"
      about="Each value of the first column becomes a column."
      disabled={fields.column === fields.values}
      onSubmit={submit}
    >
      <SelectField label="Column to pivot" options={table.names} {...bind("column")} />
      <div className="field-row">
        <SelectField label="Value column" options={table.names} {...bind("values")} />
        <SelectField
          label="Aggregate"
          options={[...summaries, ["List.Count", "Count"], ["", "Don't aggregate"]]}
          {...bind("aggregate")}
        />
      </div>
    </Dialog>
  );
}

export function MergeDialog({ table }: { table: Table }): ReactNode {
  const others = otherQueries();
  const blank = { left: firstSelected(table), right: "" };
  const [{ other, kind, pairs }, bind] = useFields({
    other: others[0] ?? "",
    kind: "JoinKind.LeftOuter",
    pairs: [blank],
  });
  const { reply, failure, loading } = useCall(
    "preview",
    other ? { draft: useDocument.getState().draft, query: other, rows: 20 } : null,
  );
  const right = reply?.kind === "table" && !loading ? reply.columns : [];
  const names = right.map((column) => column.name);
  const rightOf = (pair: typeof blank) =>
    [pair.right, pair.left].find((name) => names.includes(name)) ?? names[0] ?? "";
  const keys = pairs.map((pair) => ({ ...pair, right: rightOf(pair) }));
  const unlike = keys.find(
    (key) =>
      right.length > 0 &&
      kindIn(table, key.left) !== kindOfColumn(right.find((column) => column.name === key.right)),
  );
  if (others.length === 0) return <Dialog title="Merge queries" about={noOthers} />;
  return (
    <Dialog
      title="Merge queries"
      wide
      disabled={names.length === 0}
      onSubmit={() => addStep(mergeQueries(other, keys, kind, unusedName(other, table.names)))}
    >
      <div className="field-row">
        <SelectField label="Merge with" options={others} {...bind("other")} />
        <SelectField label="Join kind" options={joinKinds} {...bind("kind")} />
      </div>
      <Repeater label="Keys" noun="key" blank={blank} {...bind("pairs")}>
        {(bindPair, pair) => (
          <>
            <SelectField label="Column in this query" options={table.names} {...bindPair("left")} />
            <SelectField
              label="Column in the other"
              options={names}
              {...bindPair("right")}
              value={rightOf(pair)}
            />
          </>
        )}
      </Repeater>
      {loading && <Spinner />}
      {unlike && (
        <p className="hint warning">
          {unlike.left} and {unlike.right} hold values of different types, which never match. Change one's
          type first.
        </p>
      )}
      <FailureReport failure={failure} />
    </Dialog>
  );
}

export function AppendDialog(): ReactNode {
  const others = otherQueries();
  const [chosen, setChosen] = useState<string[]>([]);
  if (others.length === 0) return <Dialog title="Append queries" about={noOthers} />;
  return (
    <Dialog
      title="Append queries"
      about="Their rows follow this query's. Columns are matched by name."
      disabled={chosen.length === 0}
      onSubmit={() => addStep(appendQueries(chosen))}
    >
      <CheckList label="Queries to append" choices={others} value={chosen} onChange={setChosen} />
    </Dialog>
  );
}

export function ExpandDialog({ table }: { table: Table }): ReactNode {
  const name = firstSelected(table);
  const column = table.columns.find((each) => each.name === name);
  const kind = column?.profile.kind ?? "";
  const [{ fields, prefixed }, bind] = useFields({ fields: column?.nested_names ?? [], prefixed: false });

  function submit() {
    const taken = table.names.filter((each) => each !== name);
    const names = fields.map((field) => {
      taken.push(unusedName(prefixed ? `${name}.${field}` : field, taken));
      return taken.at(-1) ?? field;
    });
    return addStep(expandColumn(name, kind, fields, names));
  }

  if (kind === "list")
    return <Dialog title="Expand" about={`Each item of ${name} gets a row of its own.`} onSubmit={submit} />;
  return (
    <Dialog title="Expand" about={name} disabled={fields.length === 0} onSubmit={submit}>
      <CheckList label="Columns to add" choices={column?.nested_names ?? []} {...bind("fields")} />
      <CheckField label="Use original column name as prefix" {...bind("prefixed")} />
    </Dialog>
  );
}
