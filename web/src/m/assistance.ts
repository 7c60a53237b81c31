// Completion, signatures and marked errors in the M editor, from the server's registry and parser.
import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { type Diagnostic, linter } from "@codemirror/lint";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip, showTooltip, type Tooltip } from "@codemirror/view";
import { call, type Column, type LibraryName, type Step } from "../api";
import { keywords } from "./highlighting";

/** What the code may mention, beside the library. */
export interface Scope {
  names: Step[];
  columns: Column[];
}

let library = new Map<string, LibraryName>();

export async function loadLibrary(): Promise<void> {
  library = new Map((await call("library", {})).map((entry) => [entry.name, entry]));
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function describe({ name, signature, summary }: LibraryName, argument = -1): HTMLElement {
  const pieces = (signature || name).split(/(\(|, |\).*)/);
  const marked = pieces.map((piece, index) =>
    index === 2 + 2 * argument && argument >= 0 ? element("b", "", piece) : piece,
  );
  const words = summary
    .split("`")
    .map((piece, index) => (index % 2 === 1 ? element("code", "", piece) : piece));
  return element("div", "signature", element("code", "", ...marked), element("p", "", ...words));
}

function complete(context: CompletionContext, scope: Scope): CompletionResult | null {
  if (/string|comment/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
  const field = context.matchBefore(/\[[\p{L}\p{N}_. ]*/u);
  if (field) {
    const close = context.state.sliceDoc(context.pos, context.pos + 1) === "]" ? "" : "]";
    const options = scope.columns.map((column) => ({
      label: column.name,
      apply: column.field + close,
      type: "property",
    }));
    return { from: field.from + 1, options };
  }
  const word = context.matchBefore(/(?<![\p{N}.])[#\p{L}_][\p{L}\p{N}_.]*/u);
  if (!word && !context.explicit) return null;
  const options: Completion[] = [
    ...scope.names.map((each) => ({ label: each.name, apply: each.identifier, type: "variable", boost: 2 })),
    ...[...keywords, "true", "false", "null"].map((label) => ({ label, type: "keyword", boost: 1 })),
    ...library.values().map((entry) => ({
      label: entry.name,
      type: entry.signature ? "function" : "constant",
      info: () => describe(entry),
    })),
  ];
  return { from: word?.from ?? context.pos, options, validFor: /^[#\p{L}\p{N}_.]*$/u };
}

/** For the innermost call of a library function that the cursor is in. */
function signatureAt(state: EditorState): Tooltip | null {
  const cursor = state.selection.main.head;
  const open: { callee?: LibraryName; argument: number }[] = [];
  let before = "";
  syntaxTree(state).iterate({
    to: cursor,
    enter(token) {
      if (token.type.isTop || token.to > cursor) return;
      const text = state.sliceDoc(token.from, token.to);
      const innermost = open.at(-1);
      if (/^[([{]$/.test(text))
        open.push({ callee: text === "(" ? library.get(before) : undefined, argument: 0 });
      else if (/^[)\]}]$/.test(text)) open.pop();
      else if (text === "," && innermost) innermost.argument++;
      before = text;
    },
  });
  const { callee, argument } = open.findLast((each) => each.callee) ?? {};
  return callee ? { pos: cursor, above: true, create: () => ({ dom: describe(callee, argument) }) } : null;
}

const summaries = hoverTooltip((view, position) => {
  const token = syntaxTree(view.state).resolveInner(position, 1);
  const entry = library.get(view.state.sliceDoc(token.from, token.to));
  return entry ? { pos: token.from, end: token.to, create: () => ({ dom: describe(entry) }) } : null;
});

async function findProblems({ doc }: EditorState, scope: Scope): Promise<Diagnostic[]> {
  if (doc.length === 0) return [];
  const problems = await call("check", { code: doc.toString(), known: scope.names.map((each) => each.name) });
  return problems.map(({ message, line, column, length }) => {
    const { from, text } = doc.line(Math.min(line, doc.lines));
    // The server counts characters, and the editor UTF-16 units.
    const offset = (characters: number) => from + [...text].slice(0, characters).join("").length;
    return {
      message,
      severity: "error",
      from: offset(column - 1),
      to: offset(column - 1 + Math.max(length, 1)),
    };
  });
}

export function assistance(scope: () => Scope): Extension {
  return [
    autocompletion({ override: [(context) => complete(context, scope())], icons: false }),
    showTooltip.compute(["doc", "selection"], signatureAt),
    summaries,
    linter((view) => findProblems(view.state, scope()), { delay: 250 }),
  ];
}
