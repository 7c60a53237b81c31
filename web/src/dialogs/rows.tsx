// The dialogs that choose and order rows.
import { type ReactNode, useState } from "react";
import { kindOf, shown } from "../api";
import { joined } from "../m/code";
import { amongValues, conditionCode, newCondition } from "../m/conditions";
import { attributesOf } from "../m/destination";
import { filterRows, keepTopRows, type NewStep, removeTopRows, sortRows } from "../m/transforms";
import { addStep, useDocument } from "../state/document";
import type { Table } from "../state/preview";
import { FailureReport, Spinner } from "../ui/basics";
import { Dialog } from "../ui/Dialog";
import { CheckList, Repeater, SelectField, TextField, useFields } from "../ui/fields";
import { useCall } from "../ui/useCall";
import { ConditionFields, firstSelected } from "./conditions";

export function FilterDialog({ table }: { table: Table }): ReactNode {
  const [column, setColumn] = useState(firstSelected(table));
  const [unticked, setUnticked] = useState(new Set<string>());
  const [beganFromNone, setBeganFromNone] = useState(false);
  const blank = { test: newCondition(column) };
  const [{ by, join, clauses }, bind] = useFields({ by: "values", join: "and", clauses: [blank] });
  const { reply, failure, loading } = useCall("values", {
    id: table.id,
    column: table.names.indexOf(column),
  });
  const literals = reply?.values.map((each) => each.literal) ?? [];
  const ticked = literals.filter((literal) => !unticked.has(literal));

  // Power Query writes the shorter list. But values that are not listed must only go if the user began from none.
  const sampled = useDocument
    .getState()
    .outline?.queries.some((query) => attributesOf(query).PreviewOnlySteps);
  const complete = reply?.complete && !sampled;
  const keep = complete ? ticked.length <= unticked.size : beganFromNone;

  function tick(keys: string[]) {
    setUnticked(new Set(literals).difference(new Set(keys)));
    if (keys.length === 0 || keys.length === literals.length)
      setBeganFromNone(keys.length === 0 && literals.length > 1);
  }

  function submit() {
    const tests = clauses.map(({ test }) => conditionCode(test, table.columns));
    return addStep(
      filterRows(
        by === "values"
          ? amongValues(column, keep ? ticked : [...unticked], keep)
          : joined(tests, ` ${join} `),
      ),
    );
  }

  return (
    <Dialog
      title="Filter rows"
      wide={by !== "values"}
      disabled={by === "values" && (loading || unticked.size === 0)}
      onSubmit={submit}
    >
      <div className="field-row">
        <SelectField
          label="Keep rows"
          options={[
            ["values", "With these values"],
            ["conditions", "That meet conditions"],
          ]}
          {...bind("by")}
        />
        {by === "values" ? (
          <SelectField
            label="Column"
            options={table.names}
            value={column}
            onChange={(name) => {
              setColumn(name);
              setUnticked(new Set());
              setBeganFromNone(false);
            }}
          />
        ) : (
          <SelectField
            label="Match"
            options={[
              ["and", "All conditions"],
              ["or", "Any condition"],
            ]}
            {...bind("join")}
          />
        )}
      </div>
      <FailureReport failure={failure} />
      {by === "conditions" && (
        <Repeater label="Conditions" noun="condition" blank={blank} {...bind("clauses")}>
          {(bindClause) => <ConditionFields table={table} {...bindClause("test")} />}
        </Repeater>
      )}
      {by === "values" && !reply && loading && <Spinner />}
      {by === "values" && reply && (
        <>
          <CheckList
            label="Values"
            choices={reply.values.map(({ cell, literal, count }) => ({
              key: literal,
              label: shown(cell) || "(blank)",
              kind: cell === "" ? "is-null" : `is-${kindOf(cell)}`,
              count,
            }))}
            value={ticked}
            onChange={tick}
          />
          {!complete && (
            <p className="hint">
              The data may have values that are not listed. Their rows will be {keep ? "removed" : "kept"}.
            </p>
          )}
        </>
      )}
    </Dialog>
  );
}

export function SortDialog({ table }: { table: Table }): ReactNode {
  const blank = { column: firstSelected(table), order: "Order.Ascending" };
  const [keys, setKeys] = useState([blank]);
  return (
    <Dialog title="Sort" onSubmit={() => addStep(sortRows(keys))}>
      <Repeater label="Sort keys" noun="column" blank={blank} value={keys} onChange={setKeys}>
        {(bind) => (
          <>
            <SelectField label="Column" options={table.names} {...bind("column")} />
            <SelectField
              label="Order"
              options={[
                ["Order.Ascending", "Ascending"],
                ["Order.Descending", "Descending"],
              ]}
              {...bind("order")}
            />
          </>
        )}
      </Repeater>
    </Dialog>
  );
}

function CountDialog({ title, step }: { title: string; step: (count: string) => NewStep }): ReactNode {
  const [count, setCount] = useState("1");
  return (
    <Dialog title={title} onSubmit={() => addStep(step(count))}>
      <TextField label="Number of rows" type="number" min={0} required value={count} onChange={setCount} />
    </Dialog>
  );
}

export const KeepTopRowsDialog = (): ReactNode => <CountDialog title="Keep top rows" step={keepTopRows} />;
export const RemoveTopRowsDialog = (): ReactNode => (
  <CountDialog title="Remove top rows" step={removeTopRows} />
);
