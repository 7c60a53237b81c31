import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { assistance, type Scope } from "../m/assistance";
import { highlighting } from "../m/highlighting";

interface CodeEditorProps {
  label: string;
  code: string;
  scope: Scope;
  readOnly?: boolean;
  /** A formula bar: Enter submits, and Shift+Enter starts a line. Otherwise Ctrl+Enter submits. */
  inline?: boolean;
  onChange: (code: string) => void;
  onEscape?: () => void;
}

/** It submits the form that it is in. */
export function CodeEditor({
  label,
  code,
  scope,
  readOnly = false,
  inline = false,
  onChange,
  onEscape,
}: CodeEditorProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useEffectEvent(() => ({ code, scope, onChange, onEscape }));

  useLayoutEffect(() => {
    const submit = (view: EditorView) => (view.dom.closest("form")?.requestSubmit(), true);
    const escape = () => (latest().onEscape?.(), inline);
    const extensions = [
      highlighting,
      assistance(() => latest().scope),
      history(),
      bracketMatching(),
      closeBrackets(),
      inline ? [] : lineNumbers(),
      EditorView.lineWrapping,
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => {
        // At once, or the code that comes back could be older than what has been typed since.
        const typed = update.transactions.some(
          (each) => each.docChanged && !each.annotation(Transaction.remote),
        );
        if (typed) flushSync(() => latest().onChange(update.state.doc.toString()));
      }),
      keymap.of([
        { key: inline ? "Enter" : "Mod-Enter", run: submit, shift: insertNewlineAndIndent },
        ...closeBracketsKeymap,
        ...(inline ? [] : searchKeymap),
        { key: "Escape", run: escape },
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
    ];
    const view = (editor.current = new EditorView({
      parent: element.current ?? undefined,
      doc: latest().code,
      extensions,
    }));
    return () => view.destroy();
  }, [label, readOnly, inline]);

  // Code that was not typed here is not for this editor to undo.
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.eq(view.state.toText(code))) return;
    view.dispatch(setDiagnostics(view.state, []), {
      changes: { from: 0, to: view.state.doc.length, insert: code },
      selection: { anchor: 0 },
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [code]);

  return <div ref={element} className={inline ? "code inline" : "code"} />;
}
