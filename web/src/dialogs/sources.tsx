// Get data from a folder's listing, or from a connection.
import { type ReactNode, useState } from "react";
import { type Code, m, text } from "../m/code";
import { connectors, sourceQuery } from "../m/sources";
import { addQuery, useDocument } from "../state/document";
import { FailureReport } from "../ui/basics";
import { Dialog } from "../ui/Dialog";
import { SelectField, TextField, useFields } from "../ui/fields";
import { lastName } from "../ui/format";
import { useCall } from "../ui/useCall";
import { PathPicker } from "./PathPicker";

const addSource = (name: string, source: Code): Promise<void> =>
  addQuery({ verb: "add_query", name, code: sourceQuery(source), role: "staged" });

export function FolderDialog(): ReactNode {
  const [folder, setFolder] = useState("");
  const source = /^(az|abfss|https?):/.test(folder)
    ? m`AzureStorage.DataLake(${text(folder)})`
    : m`Folder.Files(${text(folder)})`;
  return (
    <Dialog
      title="Get data from a folder"
      about="The query lists its files. For their rows, use Combine files."
      onSubmit={() => addSource(lastName(folder), source)}
    >
      <PathPicker isFile={false} value={folder} onChange={setFolder} />
    </Dialog>
  );
}

const example = `[connection."postgresql://db.example.com"]
kind = "basic"
user = "reports"
secret-env = "SHOP_PASSWORD"`;

function ConnectionForm({ connections }: { connections: string[] }): ReactNode {
  const [fields, bind] = useFields({ connection: connections[0] ?? "", connector: "", rest: "", answer: "" });
  const { connection } = fields;
  const connector =
    connectors.find((each) => each.label === fields.connector) ??
    connectors.find((each) => each.suits.test(connection));
  const address = fields.rest
    ? `${connection.replace(/(?<!\/)\/$/, "")}${connection.endsWith("//") ? "" : "/"}${fields.rest}`
    : connection;
  const named = connector?.asks === "Database" ? (connection.split("/").slice(3).at(-1) ?? "") : "";
  const answer = fields.answer || named;
  const submit = () =>
    connector &&
    addSource(connector.asks === "Database" ? answer : lastName(address), connector.source(address, answer));
  return (
    <Dialog
      title="Get data from a connection"
      about="Its credentials stay in pqflow.toml and the environment."
      onSubmit={submit}
    >
      <SelectField label="Connection" options={connections} {...bind("connection")} />
      <div className="field-row">
        <SelectField
          label="Connector"
          options={connectors.map((each) => each.label)}
          {...bind("connector")}
          value={connector?.label ?? ""}
        />
        {connector?.asks ? (
          <TextField label={connector.asks} required={!named} placeholder={named} {...bind("answer")} />
        ) : (
          <TextField label="Path below it" {...bind("rest")} />
        )}
      </div>
    </Dialog>
  );
}

export function ConnectionDialog(): ReactNode {
  const { reply, failure, loading } = useCall("settings", { draft: useDocument.getState().draft });
  if (loading) return null;
  if (reply && reply.connections.length > 0) return <ConnectionForm connections={reply.connections} />;
  return (
    <Dialog
      title="Get data from a connection"
      about="There is none yet. Add one to pqflow.toml beside the dataflow, and allow it with pqflow trust."
    >
      {failure ? <FailureReport failure={failure} /> : <pre className="sample">{example}</pre>}
    </Dialog>
  );
}
