// The pane on the right: a query's applied steps, and where a run writes it.
import {
  ArrowDown,
  ArrowDownAZ,
  ArrowUp,
  CircleAlert,
  Columns3,
  Code,
  Database,
  Eye,
  Funnel,
  Group,
  ListPlus,
  type LucideIcon,
  Merge,
  Plus,
  Replace,
  Rows3,
  Shapes,
  Trash2,
  UnfoldHorizontal,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Outline, Query } from "../api";
import { DestinationDialog } from "../dialogs/destination";
import { m, previous, texts } from "../m/code";
import { attributesOf, destinationOf } from "../m/destination";
import { addStep, edit, select, useDocument } from "../state/document";
import { usePreview } from "../state/preview";
import { attempt, type MenuItems, showDialog } from "../state/shell";
import { Button } from "../ui/basics";
import { CheckField } from "../ui/fields";
import { NameList } from "../ui/NameList";

const stepIcons: [RegExp, LucideIcon][] = [
  [/^Table\.SelectRows\b/, Funnel],
  [/^Table\.Sort/, ArrowDownAZ],
  [/^Table\.TransformColumnTypes/, Shapes],
  [/^Table\.(Add\w*|Duplicate)Column/, ListPlus],
  [/^Table\.Expand/, UnfoldHorizontal],
  [/^Table\.(Group|Pivot|Unpivot)/, Group],
  [/^Table\.(\w*Join|Combine)/, Merge],
  [/^Table\.(Replace|Fill)/, Replace],
  [/^Table\.\w*Column/, Columns3],
  [/^(Table\.|#table)/, Rows3],
  [/^\w+\.(Files|Contents|Document|Workbook|Database|DataLake|Feed)/, Database],
];

function actionsFor(query: Query, step: string): MenuItems {
  const at = query.steps.findIndex((each) => each.name === step);
  const [before, after] = [query.steps[at - 1]?.name, query.steps[at + 1]?.name];
  const moveDown = (which = step) => edit([{ verb: "move_step_down", query: query.name, step: which }]);
  const skipped = attributesOf(query).PreviewOnlySteps ?? [];
  const toggled = skipped.includes(step) ? skipped.filter((name) => name !== step) : [...skipped, step];
  return [
    { label: "Insert step after", icon: Plus, run: () => addStep({ name: "Custom", code: m`${previous}` }) },
    {
      label: "Move up",
      icon: ArrowUp,
      keys: "Alt+Up",
      disabled: before === undefined,
      run: () => moveDown(before),
    },
    {
      label: "Move down",
      icon: ArrowDown,
      keys: "Alt+Down",
      disabled: after === undefined,
      run: () => moveDown(),
    },
    {
      label: "Enable only in previews",
      checked: skipped.includes(step),
      disabled: at === 0,
      run: () =>
        edit([
          {
            verb: "set_attribute",
            query: query.name,
            name: "PreviewOnlySteps",
            code: toggled.length > 0 ? texts(toggled) : [],
          },
        ]),
    },
    null,
    {
      label: "Delete",
      icon: Trash2,
      keys: "Delete",
      run: () => edit([{ verb: "delete_step", query: query.name, step }], () => ({ step: before ?? after })),
    },
  ];
}

function Output({ query, outline }: { query: Query; outline: Outline }): ReactNode {
  const readOnly = useDocument((state) => state.draft.read_only);
  const destination = destinationOf(query, outline);
  const open = () => showDialog(<DestinationDialog query={query} outline={outline} />);
  return (
    <section className="output" aria-label="Data destination">
      <h2>Data destination</h2>
      {destination ? (
        <button
          type="button"
          className="destination"
          title="Edit the destination"
          disabled={readOnly}
          onClick={open}
        >
          <Database />
          <span>
            <strong>{destination.name}</strong>
            <small>
              {[destination.append ? "Append" : "Replace", destination.lakehouse].filter(Boolean).join(" · ")}
            </small>
          </span>
        </button>
      ) : (
        <Button icon={Plus} disabled={readOnly} onClick={open}>
          Add destination
        </Button>
      )}
      <CheckField
        label="Enable staging"
        hint={destination ? undefined : query.output ? "Written to the workspace." : "Not written by a run."}
        disabled={readOnly}
        value={query.staged}
        onChange={(staged) => attempt(() => edit([{ verb: "set_staging", query: query.name, staged }]))}
      />
    </section>
  );
}

export function QuerySettings({ query, outline }: { query: Query; outline: Outline }): ReactNode {
  const { step: selected, draft } = useDocument();
  const fault = usePreview((state) => state.failure?.details);
  const skipped = attributesOf(query).PreviewOnlySteps ?? [];
  const at = query.steps.findIndex((step) => step.name === selected);
  const items = query.steps.map(({ name, code }, index) => {
    const failed = fault?.query === query.name && fault.step === name;
    return {
      name,
      icon: failed ? CircleAlert : (stepIcons.find(([pattern]) => pattern.test(code))?.[1] ?? Code),
      tone: failed ? "failed" : index > at ? "muted" : "",
      badge: skipped.includes(name) ? { icon: Eye, label: "Only in previews: a run skips it" } : undefined,
    };
  });
  return (
    <aside className="pane settings" aria-label="Query settings">
      <h2>Applied steps</h2>
      <NameList
        label="Applied steps"
        items={items}
        selected={selected}
        readOnly={draft.read_only}
        onSelect={(step) => select({ query: query.name, step })}
        onRename={(step, name) =>
          edit([{ verb: "rename_step", query: query.name, step, name }], () => ({ step: name }))
        }
        actions={(step) => actionsFor(query, step)}
      />
      {query.kind === "query" && <Output query={query} outline={outline} />}
    </aside>
  );
}
