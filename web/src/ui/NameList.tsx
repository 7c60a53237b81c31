// A list of queries or steps, whose selection follows the arrow keys and whose items are renamed in place.
import { Ellipsis, type LucideIcon, Pencil } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { attempt, type MenuItems, showMenu } from "../state/shell";
import { IconButton } from "./basics";

export interface NamedItem {
  name: string;
  icon: LucideIcon;
  tone?: string;
  /** Starts a group. */
  heading?: string;
  badge?: { icon: LucideIcon; label: string };
}

interface NameListProps {
  label: string;
  items: NamedItem[];
  selected: string;
  readOnly: boolean;
  onSelect: (name: string) => void;
  onRename: (name: string, to: string) => Promise<void>;
  /** Their `keys` also work while the list has the focus. */
  actions: (name: string) => MenuItems;
}

export function NameList({
  label,
  items,
  selected,
  readOnly,
  onSelect,
  onRename,
  actions,
}: NameListProps): ReactNode {
  const id = useId();
  const list = useRef<HTMLUListElement>(null);
  const [renaming, setRenaming] = useState<string | null>(null);
  const at = items.findIndex((item) => item.name === selected);

  useEffect(() => void document.getElementById(id + at)?.scrollIntoView({ block: "nearest" }), [id, at]);

  const menuOf = (name: string): MenuItems =>
    [{ label: "Rename", icon: Pencil, keys: "F2", run: () => setRenaming(name) }, ...actions(name)].map(
      (item) => item && { ...item, disabled: readOnly || item.disabled },
    );

  function openMenu(name: string, anchor: Element) {
    list.current?.focus();
    onSelect(name);
    showMenu(`Actions for ${name}`, anchor, () => menuOf(name));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || at < 0) return;
    const keys =
      (event.altKey ? "Alt+" : "") + (event.shiftKey ? "Shift+" : "") + event.key.replace("Arrow", "");
    const next = { Down: at + 1, Up: at - 1, Home: 0, End: items.length - 1 }[keys];
    const action = menuOf(selected).find((item) => item?.keys === keys && !item.disabled)?.run;
    if (next !== undefined) onSelect(items[next]?.name ?? selected);
    else if (action) attempt(action);
    else if (["Enter", "ContextMenu", "Shift+F10"].includes(keys))
      openMenu(selected, document.getElementById(id + at) ?? event.currentTarget);
    else return;
    event.preventDefault();
  }

  function finishRenaming(name: string, to: string) {
    setRenaming(null);
    if (to !== name) attempt(() => onRename(name, to));
  }

  return (
    <ul
      ref={list}
      className="name-list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={id + at}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {items.map(({ name, icon: Icon, tone, heading, badge }, index) => [
        heading && (
          <li key="heading" role="presentation">
            {heading}
          </li>
        ),
        <li
          key={`:${name}`}
          id={id + index}
          role="option"
          aria-label={name}
          aria-selected={index === at}
          className={tone}
          title={name}
          onClick={() => onSelect(name)}
          onDoubleClick={() => readOnly || setRenaming(name)}
          onContextMenu={(event) => {
            event.preventDefault();
            openMenu(name, event.currentTarget);
          }}
        >
          <Icon />
          {renaming === name ? (
            <input
              aria-label="New name"
              defaultValue={name}
              autoFocus
              onFocus={(event) => event.target.select()}
              onBlur={(event) => finishRenaming(name, event.target.value)}
              onKeyDown={(event) => {
                if (event.key === "Escape") event.currentTarget.value = name;
                if (event.key === "Escape" || event.key === "Enter") list.current?.focus();
              }}
            />
          ) : (
            <span>{name}</span>
          )}
          {badge && (
            <i title={badge.label}>
              <badge.icon />
            </i>
          )}
          <IconButton
            icon={Ellipsis}
            label="Actions"
            tabIndex={-1}
            onClick={(event) => openMenu(name, event.currentTarget)}
          />
        </li>,
      ])}
    </ul>
  );
}
