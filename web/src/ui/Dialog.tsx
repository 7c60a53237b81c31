import { X } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { asFailure, type Failure } from "../api";
import { showDialog, useShell } from "../state/shell";
import { Button, FailureReport, IconButton } from "./basics";

interface DialogProps {
  title: string;
  about?: string;
  wide?: boolean;
  action?: string;
  disabled?: boolean;
  /** The dialog closes if it succeeds, and otherwise shows why not. */
  onSubmit?: () => Promise<void> | void;
  otherActions?: ReactNode;
  children?: ReactNode;
}

export function Dialog({
  title,
  about,
  wide,
  action = "OK",
  disabled,
  onSubmit,
  otherActions,
  children,
}: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const [failure, setFailure] = useState<Failure | null>(null);
  const [busy, setBusy] = useState(false);
  const close = () => showDialog(null);

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    const first = dialog?.querySelector<HTMLElement>(
      ".dialog-body :is(input, select, .cm-content), [type=submit]",
    );
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    // Closing it gives the focus back.
    return () => dialog?.close();
  }, []);

  async function submit() {
    const shown = useShell.getState().dialog;
    setBusy(true);
    try {
      await onSubmit?.();
      if (useShell.getState().dialog === shown) close();
    } catch (thrown) {
      setFailure(asFailure(thrown));
    }
    setBusy(false);
  }

  return (
    <dialog ref={element} className={wide ? "wide" : ""} aria-label={title} onCancel={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!disabled && !busy) void submit();
        }}
      >
        <header>
          <h2>{title}</h2>
          <IconButton icon={X} label="Close" onClick={close} />
          {about && <p>{about}</p>}
        </header>
        <div className="dialog-body">{children}</div>
        <FailureReport failure={failure} />
        <footer>
          <span>{otherActions}</span>
          {onSubmit && <Button onClick={close}>Cancel</Button>}
          <Button type="submit" look="primary" disabled={disabled}>
            {action}
          </Button>
        </footer>
      </form>
    </dialog>
  );
}
