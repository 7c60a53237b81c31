import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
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
  const editor = useRef<{ view: EditorView; show: (code: string) => void }>(null);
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
        if (update.docChanged) flushSync(() => latest().onChange(update.state.doc.toString()));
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
    const view = new EditorView({ parent: element.current ?? undefined });
    const show = (doc: string) => view.setState(EditorState.create({ doc, extensions }));
    editor.current = { view, show };
    show(latest().code);
    return () => view.destroy();
  }, [label, readOnly, inline]);

  // Code that was not typed here starts a new history.
  useLayoutEffect(() => {
    if (code.replaceAll(/\r\n?/g, "\n") !== editor.current?.view.state.doc.toString())
      editor.current?.show(code);
  }, [code]);

  return <div ref={element} className={inline ? "code inline" : "code"} />;
}
