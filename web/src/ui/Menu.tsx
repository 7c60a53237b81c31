// The one menu that is open, and the buttons that open one.
import { Check, ChevronDown, ChevronLeft, ChevronRight, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { usePreview } from "../state/preview";
import { attempt, type MenuItem, type MenuItems, type OpenMenu, showMenu, useShell } from "../state/shell";
import { Button } from "./basics";

const margin = 8;

export function Menu({ menu }: { menu: OpenMenu }): ReactNode {
  usePreview();
  const element = useRef<HTMLDivElement>(null);
  const [opener] = useState(document.activeElement);
  const [inside, setInside] = useState("");
  const top = menu.items();
  const items = top.find((item) => item?.label === inside)?.items ?? top;

  useLayoutEffect(() => {
    const list = element.current;
    if (!list) return;
    list.showPopover();
    list.style.left = `${Math.max(margin, Math.min(menu.at.left, innerWidth - list.offsetWidth - margin))}px`;
    list.style.top = `${Math.max(margin, Math.min(menu.at.bottom + 2, innerHeight - list.offsetHeight - margin))}px`;
    list.querySelector<HTMLElement>("button:not(.back)")?.focus();
  }, [menu, inside]);

  function close() {
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    useShell.setState({ menu: null });
  }

  function choose({ label, disabled, items, run }: MenuItem) {
    if (disabled) return;
    if (items) return setInside(label);
    close();
    if (run) attempt(run);
  }

  function onKeyDown(event: KeyboardEvent) {
    const buttons = [...event.currentTarget.querySelectorAll("button")];
    const at = buttons.findIndex((button) => button === event.target);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    const starts = (button: HTMLElement) => button.textContent.toLowerCase().startsWith(event.key);
    if (next !== undefined) buttons.at(next)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else if (event.key === "ArrowLeft") setInside("");
    else if (event.key === "ArrowRight" && buttons[at]?.ariaHasPopup) buttons[at].click();
    else if (/^[a-z]$/.test(event.key)) (buttons.slice(at + 1).find(starts) ?? buttons.find(starts))?.focus();
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={element}
      className="menu"
      role="menu"
      aria-label={inside || menu.label}
      popover="auto"
      onKeyDown={onKeyDown}
      onToggle={(event) => event.newState === "closed" && useShell.getState().menu === menu && close()}
    >
      {inside && (
        <button role="menuitem" className="back" onClick={() => setInside("")}>
          <ChevronLeft />
          <span>{inside}</span>
        </button>
      )}
      {items.map((item, index) => {
        if (!item) return <hr key={index} />;
        const Icon = item.checked ? Check : item.icon;
        return (
          <button
            key={index + inside}
            role={item.checked === undefined ? "menuitem" : "menuitemcheckbox"}
            aria-checked={item.checked}
            aria-disabled={item.disabled}
            aria-haspopup={item.items && "menu"}
            onClick={() => choose(item)}
            onPointerMove={(event) => event.currentTarget.focus()}
          >
            {Icon ? <Icon /> : <i />}
            <span>{item.label}</span>
            {item.keys && <kbd aria-hidden>{item.keys}</kbd>}
            {item.items && <ChevronRight />}
          </button>
        );
      })}
    </div>
  );
}

export function MenuButton({
  label,
  icon,
  items,
}: {
  label: string;
  icon?: LucideIcon;
  items: () => MenuItems;
}): ReactNode {
  const expanded = useShell((state) => state.menu?.label === label);
  return (
    <Button
      look="quiet"
      icon={icon}
      aria-haspopup="menu"
      aria-expanded={expanded}
      onClick={(event) => showMenu(label, event.currentTarget, items)}
    >
      <span>{label}</span>
      <ChevronDown className="caret" />
    </Button>
  );
}
