// The fields of dialogs. Each takes a value, and reports a new one.
import { ArrowUp, Plus, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Button, IconButton } from "./basics";
import { grouped } from "./format";

export interface Bound<T> {
  value: T;
  onChange: (value: T) => void;
}
type Labelled<T> = Bound<T> & { label: string };

export type Bind<T> = <Key extends keyof T>(key: Key) => Bound<T[Key]>;

export function bindTo<T>({ value, onChange }: Bound<T>): Bind<T> {
  return (key) => ({ value: value[key], onChange: (part) => onChange({ ...value, [key]: part }) });
}

export function useFields<T>(initial: T): [T, Bind<T>] {
  const [value, onChange] = useState(initial);
  return [value, bindTo<T>({ value, onChange })];
}

export function TextField({
  label,
  onChange,
  ...rest
}: Labelled<string> & Omit<ComponentProps<"input">, "onChange">): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      <input spellCheck={false} onChange={(event) => onChange(event.target.value)} {...rest} />
    </label>
  );
}

/** An option is its own label, or a value and a label. */
export function SelectField<T extends string>({
  label,
  value,
  onChange,
  options,
}: Labelled<T> & { options: (T | [T, string])[] }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      <select
        aria-label={label}
        disabled={options.length === 0}
        value={value}
        onChange={(event) => onChange(event.target.value as T)}
      >
        {options.map((option) => {
          const [key, text] = typeof option === "string" ? [option, option] : option;
          return (
            <option key={key} value={key}>
              {text}
            </option>
          );
        })}
      </select>
    </label>
  );
}

export function CheckField({
  label,
  value,
  onChange,
  hint,
  disabled,
}: Labelled<boolean> & { hint?: string; disabled?: boolean }): ReactNode {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={value}
        disabled={disabled}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export interface Choice {
  key: string;
  label: string;
  kind?: string;
  count?: number;
}

/** The keys that are ticked, in the order of the choices. */
export function CheckList({
  label,
  value,
  onChange,
  choices,
}: Labelled<string[]> & { choices: (string | Choice)[] }): ReactNode {
  const [search, setSearch] = useState("");
  const all = choices.map((choice): Choice =>
    typeof choice === "string" ? { key: choice, label: choice } : choice,
  );
  const found = all.filter((choice) => choice.label.toLowerCase().includes(search.toLowerCase()));
  const ticked = new Set(value);

  function tick(these: Choice[], on: boolean) {
    const changed = new Set(these);
    onChange(
      all.filter((choice) => (changed.has(choice) ? on : ticked.has(choice.key))).map((choice) => choice.key),
    );
  }

  return (
    <fieldset className="check-list">
      <legend>{label}</legend>
      {all.length > 8 && (
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div>
        <CheckField
          label={search ? "Select all found" : "Select all"}
          value={found.every((choice) => ticked.has(choice.key))}
          onChange={(on) => tick(found, on)}
        />
        {found.map((choice) => (
          <label key={choice.key} className="check">
            <input
              type="checkbox"
              aria-label={choice.label}
              checked={ticked.has(choice.key)}
              onChange={(event) => tick([choice], event.target.checked)}
            />
            <span className={choice.kind}>{choice.label}</span>
            {choice.count !== undefined && <small>{grouped(choice.count)}</small>}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

interface RepeaterProps<T> extends Labelled<T[]> {
  /** What "Add" adds, and what that is called. */
  blank: T;
  noun: string;
  children: (bind: Bind<T>, item: T) => ReactNode;
}

/** One or more rows of fields. */
export function Repeater<T>({ label, value, onChange, blank, noun, children }: RepeaterProps<T>): ReactNode {
  return (
    <fieldset className="repeater" aria-label={label}>
      {value.map((item, index) => (
        <div key={index} className="field-row">
          {children(
            bindTo({ value: item, onChange: (changed) => onChange(value.with(index, changed)) }),
            item,
          )}
          <IconButton
            icon={ArrowUp}
            label="Move up"
            disabled={index === 0}
            onClick={() => onChange(value.toSpliced(index, 1).toSpliced(index - 1, 0, item))}
          />
          <IconButton
            icon={X}
            label={`Remove ${noun}`}
            disabled={value.length === 1}
            onClick={() => onChange(value.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button look="quiet" icon={Plus} onClick={() => onChange([...value, blank])}>
        Add {noun}
      </Button>
    </fieldset>
  );
}

const commonCultures =
  "en-US en-GB de-DE de-CH fr-FR es-ES it-IT nl-NL pt-BR pl-PL cs-CZ sv-SE da-DK nb-NO ja-JP zh-CN";

export function CultureField(props: Labelled<string>): ReactNode {
  const names = new Intl.DisplayNames("en", { type: "language" });
  return (
    <>
      <TextField {...props} list="cultures" required />
      <datalist id="cultures">
        {commonCultures.split(" ").map((culture) => (
          <option key={culture} value={culture} label={names.of(culture)} />
        ))}
      </datalist>
    </>
  );
}
