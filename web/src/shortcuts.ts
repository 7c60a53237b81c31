// The keys that work anywhere in the page.
import { redo, undo } from "./state/document";
import { attempt, useShell } from "./state/shell";
import { saveOrAsk } from "./TopBar";

function focusNextPane(step: number): void {
  const panes = [
    ...document.querySelectorAll<HTMLElement>(
      ".toolbar > :first-child, [role=listbox], .cm-content, [role=grid], .run-details",
    ),
  ];
  const at = panes.findIndex((pane) => pane.contains(document.activeElement));
  panes.at((at + step) % panes.length)?.focus();
}

export function onKeyDown(event: KeyboardEvent): void {
  const { dialog, menu } = useShell.getState();
  if (dialog || menu) return;
  const letter = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  const typing =
    event.target instanceof Element && event.target.matches("input:not([type=checkbox]), .cm-content");
  if (event.key === "F6") focusNextPane(event.shiftKey ? -1 : 1);
  else if (letter === "s") {
    document.activeElement?.closest("form")?.requestSubmit(); // What is typed in the formula bar.
    attempt(async () => void (await saveOrAsk()));
  } else if (letter === "z" && !typing) attempt(event.shiftKey ? redo : undo);
  else if (letter === "y" && !typing) attempt(redo);
  else return;
  event.preventDefault();
}
