import { Copy, Database, Link, SlidersHorizontal, SquareFunction, Table2, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Edit, Outline, Query } from "../api";
import { formula, queryName, texts } from "../m/code";
import { attributesOf, destinationOf, ownTargets } from "../m/destination";
import { sourceQuery } from "../m/sources";
import { addQuery, edit, select, useDocument } from "../state/document";
import type { MenuItems } from "../state/shell";
import { type NamedItem, NameList } from "../ui/NameList";

const groups = [
  { kind: "query", heading: "", icon: Table2 },
  { kind: "parameter", heading: "Parameters", icon: SlidersHorizontal },
  { kind: "function", heading: "Functions", icon: SquareFunction },
  { kind: "destination", heading: "Destinations", icon: Database },
];

function actionsFor(query: Query, outline: Outline): MenuItems {
  const { name } = query;
  const role = query.staged ? "staged" : "helper";
  const skipped = attributesOf(query).PreviewOnlySteps;
  const deletions = [name, ...ownTargets(query, outline)].map((each): Edit => ({
    verb: "delete_query",
    query: each,
  }));
  return [
    {
      label: "Duplicate",
      icon: Copy,
      run: () =>
        addQuery(
          { verb: "add_query", name, code: formula(query.code), role },
          { verb: "set_attribute", name: "PreviewOnlySteps", code: skipped ? texts(skipped) : [] },
        ),
    },
    {
      label: "Reference",
      icon: Link,
      run: () => addQuery({ verb: "add_query", name, code: sourceQuery(queryName(name)), role }),
    },
    {
      label: "Enable staging",
      checked: query.staged,
      run: () => edit([{ verb: "set_staging", query: name, staged: !query.staged }]),
    },
    null,
    { label: "Delete", icon: Trash2, keys: "Delete", run: () => edit(deletions) },
  ];
}

export function Queries({ outline }: { outline: Outline }): ReactNode {
  const { query: selected, draft } = useDocument();
  const items = groups.flatMap(({ kind, heading, icon }) =>
    outline.queries
      .filter((query) => query.kind === kind)
      .map((query, index): NamedItem => ({
        name: query.name,
        icon,
        heading: index === 0 ? heading : "",
        tone: query.output ? "" : "muted",
        badge: destinationOf(query, outline) ? { icon: Database, label: "Has a destination" } : undefined,
      })),
  );
  return (
    <aside className="pane queries" aria-label="Queries">
      <h2>Queries</h2>
      {items.length === 0 ? (
        <p className="hint">No queries yet.</p>
      ) : (
        <NameList
          label="Queries"
          items={items}
          selected={selected}
          readOnly={draft.read_only}
          onSelect={(query) => query === selected || select({ query })}
          onRename={(query, name) => edit([{ verb: "rename_query", query, name }], () => ({ query: name }))}
          actions={(name) =>
            outline.queries
              .filter((query) => query.name === name)
              .flatMap((query) => actionsFor(query, outline))
          }
        />
      )}
    </aside>
  );
}
