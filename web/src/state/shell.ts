// What lies over the panes: the view, a dialog, a menu or a notice.
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { asFailure } from "../api";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  keys?: string;
  disabled?: boolean;
  checked?: boolean;
  run?: () => Promise<void> | void;
  items?: MenuItems;
}
/** Null is a separator. */
export type MenuItems = (MenuItem | null)[];

export interface OpenMenu {
  label: string;
  at: DOMRect;
  /** Asked again whenever the preview changes. */
  items: () => MenuItems;
}

interface ShellState {
  view: "editor" | "runs";
  dialog: ReactNode;
  menu: OpenMenu | null;
  notice: string;
}

export const useShell = create<ShellState>(() => ({ view: "editor", dialog: null, menu: null, notice: "" }));

export const showDialog = (dialog: ReactNode): void => useShell.setState({ dialog, notice: "" });

export function showMenu(label: string, anchor: Element | DOMRect, items: () => MenuItems): void {
  useShell.setState({
    menu: { label, at: anchor instanceof Element ? anchor.getBoundingClientRect() : anchor, items },
  });
}

export const showFailure = (thrown: unknown): void =>
  useShell.setState({ notice: asFailure(thrown).message });

/** For an action that has no place of its own to show a failure. */
export function attempt(action: () => Promise<void> | void): void {
  useShell.setState({ notice: "" });
  Promise.try(action).catch(showFailure);
}
