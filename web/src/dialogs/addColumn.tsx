// The dialogs that add a column.
import type { ReactNode } from "react";
import { scopeOf } from "../editor/scope";
import { formula, unusedName } from "../m/code";
import { blankOperand, conditionCode, newCondition, type Operand, operandCode } from "../m/conditions";
import { addColumn, addIndex, conditional } from "../m/transforms";
import { findType, typeOptions } from "../m/types";
import { addStep } from "../state/document";
import type { Table } from "../state/preview";
import { CodeEditor } from "../ui/CodeEditor";
import { Dialog } from "../ui/Dialog";
import { Repeater, SelectField, TextField, useFields } from "../ui/fields";
import { ConditionFields, firstSelected, OperandFields } from "./conditions";

export function CustomColumnDialog({ table }: { table: Table }): ReactNode {
  const [{ name, type, code }, bind] = useFields({
    name: unusedName("Custom", table.names),
    type: "",
    code: "",
  });
  return (
    <Dialog
      title="Custom column"
      wide
      disabled={code.trim() === ""}
      onSubmit={() => addStep(addColumn("Added custom", name, formula(code), type))}
    >
      <div className="field-row">
        <TextField label="New column name" required {...bind("name")} />
        <SelectField label="Data type" options={[["", "Any"], ...typeOptions]} {...bind("type")} />
      </div>
      <div className="field">
        <span>Formula</span>
        <CodeEditor
          label="Custom column formula"
          code={code}
          scope={scopeOf(table.columns)}
          onChange={bind("code").onChange}
        />
      </div>
      <p className="hint">
        Type [ for the columns, as in [Price] * [Quantity]. Ctrl+Enter applies the formula.
      </p>
    </Dialog>
  );
}

export function ConditionalColumnDialog({ table }: { table: Table }): ReactNode {
  const blank = { test: newCondition(firstSelected(table)), result: blankOperand };
  const otherwise: Operand = { from: "null", text: "" };
  const [fields, bind] = useFields({
    name: unusedName("Custom", table.names),
    type: "type text",
    clauses: [blank],
    otherwise,
  });
  const kind = findType(fields.type)?.kind ?? "text";

  function submit() {
    const clauses = fields.clauses.map(({ test, result }) => ({
      test: conditionCode(test, table.columns),
      result: operandCode(result, kind),
    }));
    return addStep(
      addColumn(
        "Inserted conditional column",
        fields.name,
        conditional(clauses, operandCode(fields.otherwise, kind)),
        fields.type,
      ),
    );
  }

  return (
    <Dialog
      title="Conditional column"
      about="The first clause that holds gives the output."
      wide
      onSubmit={submit}
    >
      <div className="field-row">
        <TextField label="New column name" required {...bind("name")} />
        <SelectField label="Data type" options={typeOptions} {...bind("type")} />
      </div>
      <Repeater label="Clauses" noun="clause" blank={blank} {...bind("clauses")}>
        {(bindClause) => (
          <>
            <ConditionFields table={table} {...bindClause("test")} />
            <OperandFields label="Output" kind={kind} columns={table.names} {...bindClause("result")} />
          </>
        )}
      </Repeater>
      <OperandFields label="Otherwise" kind={kind} columns={table.names} {...bind("otherwise")} />
    </Dialog>
  );
}

export function IndexColumnDialog({ table }: { table: Table }): ReactNode {
  const [{ name, start, increment }, bind] = useFields({
    name: unusedName("Index", table.names),
    start: "0",
    increment: "1",
  });
  return (
    <Dialog title="Index column" onSubmit={() => addStep(addIndex(name, start, increment))}>
      <TextField label="New column name" required {...bind("name")} />
      <div className="field-row">
        <TextField label="Starting index" required {...bind("start")} />
        <TextField label="Increment" required {...bind("increment")} />
      </div>
    </Dialog>
  );
}
