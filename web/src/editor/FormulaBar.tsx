import { Check, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { asFailure } from "../api";
import { formula } from "../m/code";
import { edit, useDocument } from "../state/document";
import { usePreview } from "../state/preview";
import { IconButton } from "../ui/basics";
import { CodeEditor } from "../ui/CodeEditor";
import { scopeOf } from "./scope";

export function FormulaBar({ query, step, code }: Record<"query" | "step" | "code", string>): ReactNode {
  const readOnly = useDocument((state) => state.draft.read_only);
  const columns = usePreview((state) => state.preview?.columns);
  const subject = JSON.stringify([query, step, code]);
  const [typed, setTyped] = useState<{ subject: string; code: string; problem?: string } | null>(null);
  if (typed && typed.subject !== subject) setTyped(null);
  const changed = typed?.subject === subject ? typed : null;

  function submit() {
    if (!changed) return;
    edit([{ verb: "set_step", query, step, code: formula(changed.code) }]).then(
      () => setTyped(null),
      (thrown: unknown) => setTyped({ ...changed, problem: asFailure(thrown).message }),
    );
  }

  return (
    <form
      className="formula-bar"
      onBlur={(event) =>
        document.hasFocus() && !event.currentTarget.contains(event.relatedTarget) && submit()
      }
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <var aria-hidden>fx</var>
      <CodeEditor
        label="Formula"
        inline
        code={changed?.code ?? code}
        scope={scopeOf(columns ?? [])}
        readOnly={readOnly}
        onChange={(text) => setTyped({ subject, code: text })}
        onEscape={() => setTyped(null)}
      />
      <IconButton
        icon={X}
        label="Discard the change (Esc)"
        disabled={!changed}
        onClick={() => setTyped(null)}
      />
      <IconButton icon={Check} label="Apply the change (Enter)" disabled={!changed} type="submit" />
      {changed?.problem && <p role="alert">{changed.problem}</p>}
    </form>
  );
}
