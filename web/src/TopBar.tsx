// The bar above both views, and what its buttons do.
import { Keyboard, Play, Redo2, Save, Settings, SunMoon, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { asFailure } from "./api";
import { DiscardDialog, HelpDialog, OptionsDialog, SaveAsDialog } from "./dialogs/dataflow";
import { isDirty, open, redo, save, undo, useDocument } from "./state/document";
import { startRun, useRun } from "./state/run";
import { attempt, type MenuItems, showDialog, useShell } from "./state/shell";
import { Button, IconButton } from "./ui/basics";
import { lastName } from "./ui/format";
import { MenuButton } from "./ui/Menu";

const conflictStatus = 409;

/** Gives whether the files now hold the draft. */
export async function saveOrAsk(): Promise<boolean> {
  const { draft } = useDocument.getState();
  if (draft.read_only) {
    showDialog(<SaveAsDialog />);
    return false;
  }
  try {
    await save();
    return true;
  } catch (thrown) {
    const { status, message } = asFailure(thrown);
    if (status !== conflictStatus) throw thrown;
    showDialog(<DiscardDialog title="Changed on disk" about={message} path={draft.path} />);
    return false;
  }
}

/** A run is always of the files, so that the command line would do the same. */
async function run(): Promise<void> {
  const { draft } = useDocument.getState();
  if (draft.read_only || (await saveOrAsk())) await startRun(draft.path);
}

function fileMenu(): MenuItems {
  const state = useDocument.getState();
  const opening = (path: string) => () =>
    isDirty(state)
      ? showDialog(
          <DiscardDialog
            title="Edits are not saved"
            about="Opening files from disk discards them."
            path={path}
          />,
        )
      : open(path);
  const others =
    state.dataflows.length > 1
      ? state.dataflows.map((path) => ({ label: path.replace(/^\.\//, ""), run: opening(path) }))
      : [];
  return [
    { label: "Save as dataflow…", run: () => showDialog(<SaveAsDialog />) },
    { label: "Reload from disk", run: opening(state.draft.path) },
    ...(others.length > 0 ? [null, ...others] : []),
  ];
}

function switchTheme(): void {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
}

export function TopBar(): ReactNode {
  const state = useDocument();
  const { draft, outline, past, future } = state;
  const view = useShell((shell) => shell.view);
  const running = useRun(({ live }) => live?.running);
  const name = outline?.name ?? lastName(draft.path);
  const saved = draft.read_only
    ? "Read-only"
    : isDirty(state)
      ? "Unsaved changes"
      : outline?.queries.length
        ? "Saved"
        : "";
  return (
    <header className="top-bar">
      <title>{`${name} · pqflow`}</title>
      <span className="brand">pqflow</span>
      <MenuButton label={name} items={fileMenu} />
      <small role="status" title={draft.path} className={isDirty(state) ? "warning" : ""}>
        {saved}
      </small>
      <nav aria-label="Views">
        {Object.entries({ editor: "Editor", runs: "Recent runs" }).map(([key, label]) => (
          <button
            key={key}
            type="button"
            aria-current={view === key}
            onClick={() => useShell.setState({ view: key as typeof view })}
          >
            {label}
          </button>
        ))}
      </nav>
      <IconButton icon={Undo2} label="Undo" disabled={past.length === 0} onClick={() => attempt(undo)} />
      <IconButton icon={Redo2} label="Redo" disabled={future.length === 0} onClick={() => attempt(redo)} />
      <hr />
      <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => showDialog(<HelpDialog />)} />
      <IconButton icon={SunMoon} label="Switch between light and dark" onClick={switchTheme} />
      <Button
        look="quiet"
        icon={Settings}
        disabled={!outline}
        onClick={() => outline && showDialog(<OptionsDialog outline={outline} />)}
      >
        Options
      </Button>
      <Button icon={Save} onClick={() => attempt(async () => void (await saveOrAsk()))}>
        {draft.read_only ? "Save as dataflow" : "Save"}
      </Button>
      <Button
        look="primary"
        icon={Play}
        disabled={running || !outline?.queries.length}
        title="Save, and run"
        onClick={() => attempt(run)}
      >
        Run
      </Button>
    </header>
  );
}
