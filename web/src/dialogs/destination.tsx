import { type ReactNode, useState } from "react";
import type { Outline, Query } from "../api";
import {
  attributesOf,
  type Destination,
  destinationOf,
  removeDestination,
  setDestination,
} from "../m/destination";
import { edit, useDocument } from "../state/document";
import { attempt, showDialog } from "../state/shell";
import { Button, FailureReport } from "../ui/basics";
import { Dialog } from "../ui/Dialog";
import { CheckField, Repeater, SelectField, TextField, useFields } from "../ui/fields";
import { useCall } from "../ui/useCall";

export function DestinationDialog({ query, outline }: { query: Query; outline: Outline }): ReactNode {
  const { draft } = useDocument.getState();
  const [saved] = useState(destinationOf(query, outline));
  const sibling = outline.queries
    .map((each) => destinationOf(each, outline))
    .find((each) => each && each.kind !== "other");
  const [fields, bind] = useFields<Destination>(
    saved ?? {
      kind: "table",
      workspace: sibling?.workspace ?? ".",
      lakehouse: sibling?.lakehouse ?? "Lakehouse",
      name: query.name,
      append: false,
      mappings: null,
    },
  );
  const [fixed, setFixed] = useState(fields.mappings !== null);
  const settings = useCall("settings", { draft }).reply;
  // Fabric appends only under a fixed mapping.
  const mapped = fields.kind !== "file" && (fixed || fields.append);
  const result = useCall("preview", mapped ? { draft, query: query.name, rows: 20 } : null);
  const columns = result.reply?.columns.map((column) => column.name) ?? [];
  const mappings =
    fields.mappings ?? columns.map((name) => ({ SourceColumnName: name, DestinationColumnName: name }));
  const unmapped = columns.filter((name) => !mappings.some((each) => each.SourceColumnName === name));
  const declared = attributesOf(query).DataDestinations?.length ?? 0;
  const kinds: [Destination["kind"], string][] = [
    ["table", "Lakehouse table"],
    ["file", "Lakehouse file"],
  ];
  if (saved?.kind === "other") kinds.push(["other", `As in ${saved.name}`]);

  const removal = saved && (
    <Button
      onClick={() => {
        showDialog(null);
        attempt(() => edit(removeDestination(query, outline)));
      }}
    >
      Remove destination
    </Button>
  );
  if (declared > 1)
    return (
      <Dialog
        title="Data destination"
        about="This query has several destinations. Edit them in mashup.pq."
        otherActions={removal}
      />
    );

  // The dialog does not show how a file is written, so it leaves that as it is.
  const stillFile = saved?.kind === "file" && fields.kind === "file";
  const submit = () =>
    edit(
      setDestination(query, outline, {
        ...fields,
        append: stillFile ? saved.append : mapped && fields.append,
        mappings: stillFile ? saved.mappings : mapped ? mappings : null,
      }),
    );
  return (
    <Dialog
      title="Data destination"
      about={query.name}
      disabled={mapped && mappings.length === 0}
      otherActions={removal}
      onSubmit={submit}
    >
      <SelectField label="Write to" options={kinds} {...bind("kind")} />
      {fields.kind !== "other" && (
        <>
          <div className="field-row">
            <TextField label="Lakehouse" required {...bind("lakehouse")} />
            <TextField
              label="Workspace"
              required
              title="Its name or id in Fabric. A dot is the current one."
              {...bind("workspace")}
            />
          </div>
          {fields.kind === "table" ? (
            <TextField label="Table name" required {...bind("name")} />
          ) : (
            <TextField
              label="File name"
              required
              pattern=".+\.(csv|parquet|json|xlsx)"
              title="A name that ends in .csv, .parquet, .json or .xlsx"
              {...bind("name")}
            />
          )}
          <p className="hint">
            In a local workspace, a lakehouse is a folder of <code>{settings?.workspace}</code>.
          </p>
        </>
      )}
      {fields.kind !== "file" && (fields.kind !== "other" || declared > 0) && (
        <>
          <SelectField
            label="Update method"
            options={["Replace", "Append"]}
            value={fields.append ? "Append" : "Replace"}
            onChange={(method) => bind("append").onChange(method === "Append")}
          />
          <CheckField
            label="Map the columns"
            hint="Otherwise the table's columns follow the query."
            disabled={fields.append}
            value={mapped}
            onChange={setFixed}
          />
        </>
      )}
      <FailureReport failure={result.failure} />
      {mapped && mappings.length > 0 && (
        <Repeater
          label="Column mapping"
          noun="column"
          blank={{
            SourceColumnName: unmapped[0] ?? columns[0] ?? "",
            DestinationColumnName: unmapped[0] ?? "",
          }}
          value={mappings}
          onChange={bind("mappings").onChange}
        >
          {(bindOne, { SourceColumnName }) => (
            <>
              <SelectField
                label="Source column"
                options={[...new Set([...columns, SourceColumnName])]}
                {...bindOne("SourceColumnName")}
              />
              <TextField label="Destination column" required {...bindOne("DestinationColumnName")} />
            </>
          )}
        </Repeater>
      )}
      {mapped && unmapped.length > 0 && <p className="hint warning">Not written: {unmapped.join(", ")}.</p>}
    </Dialog>
  );
}
