// The dialogs that edit a whole query.
import { type ReactNode, useState } from "react";
import type { Query } from "../api";
import { scopeOf } from "../editor/scope";
import { formula, m, syntax, value } from "../m/code";
import { findType, typeOptions } from "../m/types";
import { addQuery, edit, useDocument } from "../state/document";
import { usePreview } from "../state/preview";
import { CodeEditor } from "../ui/CodeEditor";
import { Dialog } from "../ui/Dialog";
import { CheckField, SelectField, TextField, useFields } from "../ui/fields";
import { useCall } from "../ui/useCall";

export function AdvancedEditorDialog({ query }: { query: Query }): ReactNode {
  const readOnly = useDocument((state) => state.draft.read_only);
  const [code, setCode] = useState(query.code);
  const submit = () =>
    edit([{ verb: "set_query", query: query.name, code: formula(code) }], () => ({ step: null }));
  return (
    <Dialog title="Advanced editor" about={query.name} wide onSubmit={readOnly ? undefined : submit}>
      <div className="tall">
        <CodeEditor
          label="Query"
          code={code}
          scope={scopeOf(usePreview.getState().preview?.columns ?? [], false)}
          readOnly={readOnly}
          onChange={setCode}
        />
      </div>
    </Dialog>
  );
}

/** Without `query`, for a new one. */
export function ParameterDialog({ query, current = "" }: { query?: Query; current?: string }): ReactNode {
  const savedType =
    (
      findType(query?.parameter_type ?? "") ??
      findType(query ? (usePreview.getState().preview?.kind ?? "") : "")
    )?.code ?? "type text";
  const [fields, bind] = useFields({ name: "Parameter", type: savedType, text: current, required: false });
  const settings = useCall("settings", { draft: useDocument.getState().draft }).reply;
  const { kind = "text", example } = findType(fields.type) ?? {};

  function submit() {
    const code = fields.text === "" && kind !== "text" ? m`null` : value(fields.text, kind);
    const type = syntax(fields.type);
    if (query)
      return edit([
        { verb: "set_parameter", query: query.name, code, type: fields.type === savedType ? [] : type },
      ]);
    const marked = m`${code} meta [IsParameterQuery = true, IsParameterQueryRequired = ${syntax(String(fields.required))}, Type = ${type}]`;
    return addQuery({ verb: "add_query", name: fields.name, code: marked, role: "helper" });
  }

  return (
    <Dialog title={query ? "Edit parameter" : "New parameter"} about={query?.name} onSubmit={submit}>
      {!query && <TextField label="Name" required {...bind("name")} />}
      <div className="field-row">
        <TextField label="Current value" placeholder={example} {...bind("text")} />
        <SelectField label="Type" options={typeOptions} {...bind("type")} />
      </div>
      {!query && <CheckField label="Required" {...bind("required")} />}
      {query && settings?.parameters.includes(query.name) && (
        <p className="hint warning">
          --param or pqflow.toml gives this parameter the value that previews and runs use. This changes only
          the saved one.
        </p>
      )}
    </Dialog>
  );
}
