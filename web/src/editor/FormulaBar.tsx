import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { asFailure } from "../api";
import { formula } from "../m/code";
import { edit, useDocument } from "../state/document";
import { usePreview } from "../state/preview";
import { IconButton } from "../ui/basics";
import { CodeEditor } from "../ui/CodeEditor";
import { scopeOf } from "./scope";

interface Typed {
  code: string;
  problem?: string;
}

/** By step, so that a formula that could not be applied is still there on coming back to it. */
const useTyped = create<Partial<Record<string, Typed>>>(() => ({}));

export function FormulaBar({ query, step, code }: Record<"query" | "step" | "code", string>): ReactNode {
  const readOnly = useDocument((state) => state.draft.read_only);
  const columns = usePreview((state) => state.preview?.columns);
  const subject = JSON.stringify([query, step, code]);
  const changed = useTyped((typed) => typed[subject]);
  const setTyped = (typed?: Typed) => useTyped.setState({ [subject]: typed });

  function submit() {
    if (!changed) return;
    edit([{ verb: "set_step", query, step, code: formula(changed.code) }]).then(
      () => setTyped(),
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
        onChange={(text) => setTyped({ code: text })}
        onEscape={() => setTyped()}
      />
      <IconButton icon={X} label="Discard the change (Esc)" disabled={!changed} onClick={() => setTyped()} />
      <IconButton icon={Check} label="Apply the change (Enter)" disabled={!changed} type="submit" />
      {changed?.problem && <p role="alert">{changed.problem}</p>}
    </form>
  );
}
