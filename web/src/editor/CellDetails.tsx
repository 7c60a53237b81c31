// The pane below the grid: a cell's whole text, its error, or what is nested in it.
import { ChevronRight, CornerDownRight, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  call,
  type CellError,
  type CellPlace,
  isNested,
  kindOf,
  type Preview,
  type PreviewRequest,
  shown,
} from "../api";
import { drillDown, type NewStep } from "../m/transforms";
import { addStep, select } from "../state/document";
import { attempt } from "../state/shell";
import { Button, FailureReport, IconButton, Report, Spinner } from "../ui/basics";
import { useCall } from "../ui/useCall";
import { Grid } from "./Grid";
import { iconOfType } from "./icons";

/** The columns by which connectors' tables know a row. */
const navigationKeys = [
  ["Schema", "Item"],
  ["Item", "Kind"],
  ["Folder Path", "Name"],
  ["Id", "ItemKind"],
  ["Name", "Kind"],
];

async function navigationTo(preview: Preview, { row, column }: CellPlace): Promise<NewStep> {
  const names = preview.columns.map((each) => each.name);
  const cellIn = (name: string) => call("cell", { id: preview.id, row, column: names.indexOf(name) });
  if (preview.kind === "list") return drillDown(row, null);
  if (preview.kind === "record") return drillDown(null, shown((await cellIn("Name")).cell));
  const keys = navigationKeys.find((each) => each.every((name) => names.includes(name)));
  const literals = keys?.map(async (name): Promise<[string, string]> => [
    name,
    (await cellIn(name)).literal ?? "null",
  ]);
  return drillDown(literals ? await Promise.all(literals) : row, names[column] ?? null);
}

function ErrorDetails({ error }: { error: CellError }): ReactNode {
  const facts = {
    Value: error.value,
    File: error.file + (error.file && error.line ? `, line ${error.line}` : ""),
    Hint: error.hint,
  };
  return (
    <Report text={`${error.reason}: ${error.message}`}>
      <dl className="facts">
        {Object.entries(facts).map(
          ([name, text]) => text && [<dt key="name">{name}</dt>, <dd key="text">{text}</dd>],
        )}
        {error.step && (
          <>
            <dt>Step</dt>
            <dd>
              <button type="button" className="link" onClick={() => select(error)}>
                {error.query} › {error.step}
              </button>
            </dd>
          </>
        )}
      </dl>
    </Report>
  );
}

interface Level extends CellPlace {
  parent: Preview;
}

interface CellDetailsProps {
  request: PreviewRequest;
  start: Level;
  onClose: () => void;
}

export function CellDetails({ request, start, onClose }: CellDetailsProps): ReactNode {
  const [levels, setLevels] = useState([start]);
  const { parent, row, column } = levels.at(-1) ?? start;
  const details = useCall("cell", { id: parent.id, row, column });
  const found = details.loading ? undefined : details.reply;
  const path = levels.map((level) => ({ row: level.row, column: level.column }));
  const nested = useCall(
    "preview",
    found && isNested(kindOf(found.cell)) ? { ...request, rows: 1000, path } : null,
  );
  const inner = nested.loading ? undefined : nested.reply;

  async function drill() {
    for (const level of levels) await addStep(await navigationTo(level.parent, level));
  }

  return (
    <section className="cell-details" aria-label="Cell details">
      <header>
        {levels.map((level, index) => [
          index > 0 && <ChevronRight key="then" />,
          <Button key="level" look="quiet" onClick={() => setLevels(levels.slice(0, index + 1))}>
            {level.parent.columns[level.column]?.name}, row {level.row + 1}
          </Button>,
        ])}
        <span />
        <Button
          icon={CornerDownRight}
          disabled={request.draft.read_only || !found || !!found.error}
          onClick={() => attempt(drill)}
        >
          Drill down
        </Button>
        <IconButton icon={X} label="Close the details" onClick={onClose} />
      </header>
      <FailureReport failure={details.failure ?? nested.failure} />
      {(details.loading || nested.loading) && <Spinner />}
      {found?.error && <ErrorDetails error={found.error} />}
      {found && !found.error && !isNested(kindOf(found.cell)) && <pre tabIndex={0}>{shown(found.cell)}</pre>}
      {inner && (
        <Grid
          key={inner.id}
          label="Nested value"
          preview={inner}
          headerHeight={30}
          header={({ name, type }) => {
            const Icon = iconOfType(type);
            return (
              <div className="title plain">
                <Icon />
                <span>{name}</span>
              </div>
            );
          }}
          onCell={(place, cell, asked) => {
            if (asked || isNested(kindOf(cell)) || kindOf(cell) === "error")
              setLevels([...levels, { ...place, parent: inner }]);
          }}
        />
      )}
    </section>
  );
}
