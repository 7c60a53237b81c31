// A query's DataDestinations attribute, and the query that says where that destination is.
import type { Edit, Outline, Query } from "../api";
import { type Code, literal, m, steps, syntax, text, unusedName } from "./code";

export interface Mapping {
  SourceColumnName: string;
  DestinationColumnName: string;
}

interface Attributes {
  PreviewOnlySteps?: string[];
  BindToDefaultDestination?: boolean;
  DataDestinations?: {
    Definition?: { QueryName?: string; IsNewTarget?: boolean };
    Settings?: {
      UpdateMethod?: { Kind?: string };
      AllowCreation?: boolean;
      DynamicSchema?: boolean;
      ColumnSettings?: { Mappings?: Mapping[] };
      TypeSettings?: { Kind?: string; TransformationQueryName?: string };
    };
  }[];
}

export interface Destination {
  /** "other" is any place that the dialog cannot describe, and leaves as it is. */
  kind: "table" | "file" | "other";
  workspace: string;
  lakehouse: string;
  name: string;
  append: boolean;
  /** Null if they follow the query. */
  mappings: Mapping[] | null;
}

export const attributesOf = (query: Query): Attributes =>
  (JSON.parse(query.attributes) as Attributes | null) ?? {};

export function destinationOf(query: Query, outline: Outline): Destination | null {
  const { DataDestinations, BindToDefaultDestination } = attributesOf(query);
  const declared = DataDestinations?.[0];
  if (!declared && !BindToDefaultDestination) return null;
  const target = declared?.Definition?.QueryName;
  const keys = outline.queries.find((each) => each.name === target)?.keys ?? {};
  const lakehouse = keys.lakehouseName ?? keys.lakehouseId;
  const workspace = keys.workspaceId ?? keys.workspaceName;
  const name = keys.Table ?? keys.Name;
  const known = lakehouse !== undefined && workspace !== undefined && name !== undefined && !keys.Schema;
  return {
    kind: !known ? "other" : keys.Table === undefined ? "file" : "table",
    workspace: workspace ?? ".",
    lakehouse: lakehouse ?? "",
    name: known ? name : (target ?? "Default destination"),
    append: declared?.Settings?.UpdateMethod?.Kind === "Append",
    mappings: declared?.Settings?.ColumnSettings?.Mappings ?? null,
  };
}

const isId = (name: string): boolean => /^(\.|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$/i.test(name);

function targetCode({ kind, workspace, lakehouse, name }: Destination): Code {
  const key = (item: string, id: string) =>
    m`{[${syntax(item + (isId(id) ? "Id" : "Name"))} = ${text(id)}]}[Data]`;
  return steps(
    ["Pattern", m`Lakehouse.Contents([CreateNavigationProperties = false, EnableFolding = false])`],
    ["Navigation_1", m`Pattern${key("workspace", workspace)}`],
    ["Navigation_2", m`Navigation_1${key("lakehouse", lakehouse)}`],
    kind === "table"
      ? ["TableNavigation", m`Navigation_2{[Id = ${text(name)}, ItemKind = "Table"]}?[Data]?`]
      : [
          "FileNavigation",
          m`Navigation_2{[Id = "Files", ItemKind = "Folder"]}[Data]{[Name = ${text(name)}]}?[Content]?`,
        ],
  );
}

/** Fields that the dialog does not know stay as they were. */
function attributeCode(query: Query, target: string, { kind, append, mappings }: Destination): Code {
  const before = attributesOf(query).DataDestinations?.[0];
  const { AllowCreation, ColumnSettings, DynamicSchema, UpdateMethod, TypeSettings, ...others } =
    before?.Settings ?? {};
  const IsNewTarget = before?.Definition?.IsNewTarget ?? true;
  const type = kind === "file" || (kind === "other" && TypeSettings?.Kind === "File") ? "File" : "Table";
  const manual = mappings && {
    AllowCreation: AllowCreation ?? IsNewTarget,
    ColumnSettings: { ...ColumnSettings, Mappings: mappings },
    DynamicSchema: !append && (DynamicSchema ?? true),
    UpdateMethod: { ...UpdateMethod, Kind: append ? "Append" : "Replace" },
  };
  const Definition = { ...before?.Definition, Kind: "Reference", QueryName: target, IsNewTarget };
  const Settings = {
    ...others,
    Kind: manual ? "Manual" : "Automatic",
    ...manual,
    TypeSettings: TypeSettings?.Kind === type ? TypeSettings : { Kind: type },
  };
  return literal([{ ...before, Definition, Settings }]);
}

/** The queries that describe this query's destinations, and no other's. */
export function ownTargets(query: Query, outline: Outline): string[] {
  const targets = (of: Query) =>
    (attributesOf(of).DataDestinations ?? []).flatMap((each) => [
      each.Definition?.QueryName,
      each.Settings?.TypeSettings?.TransformationQueryName,
    ]);
  const shared = outline.queries.filter((each) => each !== query).flatMap(targets);
  return outline.queries
    .map((each) => each.name)
    .filter((name) => targets(query).includes(name) && !shared.includes(name));
}

export function removeDestination(query: Query, outline: Outline): Edit[] {
  return [
    { verb: "set_attribute", query: query.name, name: "DataDestinations" },
    { verb: "set_attribute", query: query.name, name: "BindToDefaultDestination" },
    ...ownTargets(query, outline).map((name): Edit => ({ verb: "delete_query", query: name })),
  ];
}

/** Rewrites the place, or the way of writing, only if that has changed. */
export function setDestination(query: Query, outline: Outline, wanted: Destination): Edit[] {
  const before = destinationOf(query, outline);
  const same = (...fields: (keyof Destination)[]) =>
    fields.every((name) => JSON.stringify(before?.[name]) === JSON.stringify(wanted[name]));
  const old = attributesOf(query).DataDestinations?.[0]?.Definition?.QueryName;
  let target = old;
  const edits: Edit[] = [];
  if (wanted.kind !== "other" && !same("kind", "workspace", "lakehouse", "name")) {
    if (target !== undefined && ownTargets(query, outline).includes(target)) {
      edits.push({ verb: "set_query", query: target, code: targetCode(wanted) });
    } else {
      target = unusedName(
        `${query.name}_DataDestination`,
        outline.queries.map((each) => each.name),
      );
      edits.push({ verb: "add_query", name: target, code: targetCode(wanted), role: "destination" });
    }
  }
  if (target !== undefined && (target !== old || !same("kind", "append", "mappings"))) {
    edits.push({
      verb: "set_attribute",
      query: query.name,
      name: "DataDestinations",
      code: attributeCode(query, target, wanted),
    });
  }
  return edits;
}
