// The middle of the editor: the selected step's result in each of its states, and the status bar.
import { ChartNoAxesColumn, CircleSlash, Pencil, RefreshCw, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { type CellPlace, isNested, kindOf, type Preview, type Query, shown } from "../api";
import { ParameterDialog } from "../dialogs/query";
import { conversions } from "../m/transforms";
import { addStep, select, useDocument } from "../state/document";
import {
  cancelPreview,
  loadMoreRows,
  profileWholeData,
  refreshPreview,
  stopProfiling,
  usePreview,
} from "../state/preview";
import { attempt, showDialog } from "../state/shell";
import { Button, EmptyState, FailureReport, Spinner } from "../ui/basics";
import { counted } from "../ui/format";
import { useCall } from "../ui/useCall";
import { CellDetails } from "./CellDetails";
import { ColumnHeader, onHeaderKey } from "./ColumnHeader";
import { Grid } from "./Grid";

const hasRows = (preview: Preview): boolean => ["table", "list", "record"].includes(preview.kind);

function Conversions({ kind }: { kind: string }): ReactNode {
  const readOnly = useDocument((state) => state.draft.read_only);
  return conversions[kind]?.map(([label, step]) => (
    <Button key={label} disabled={readOnly} onClick={() => attempt(() => addStep(step))}>
      {label}
    </Button>
  ));
}

function SingleValue({ preview, query }: { preview: Preview; query: Query }): ReactNode {
  const readOnly = useDocument((state) => state.draft.read_only);
  const cell =
    useCall("cell", { id: preview.id, row: 0, column: 0 }).reply?.cell ?? preview.first_tile[0]?.[0] ?? "";
  const current = preview.kind === "null" ? "" : shown(cell);
  return (
    <section className="single-value" aria-label="Value">
      <h2>{query.kind === "parameter" ? `Parameter: ${preview.kind}` : preview.kind}</h2>
      <pre>{shown(cell)}</pre>
      <div className="actions">
        {query.kind === "parameter" && !isNested(preview.kind) ? (
          <Button
            icon={Pencil}
            disabled={readOnly}
            onClick={() => showDialog(<ParameterDialog query={query} current={current} />)}
          >
            Edit parameter
          </Button>
        ) : (
          <Conversions kind={preview.kind} />
        )}
      </div>
    </section>
  );
}

function Rows({ preview, profiled }: { preview: Preview; profiled: boolean }): ReactNode {
  const { request, phase, serial, profiles, selectedColumns } = usePreview();
  const [last, setLast] = useState<{ serial: number; place: CellPlace | null }>();
  const opened = last?.serial === serial ? last.place : null;
  const setOpened = (place: CellPlace | null) => setLast({ serial, place });
  const withProfile = profiled && preview.kind === "table";
  const wholeData = (index: number) =>
    Array.isArray(profiles) && profiles.length === preview.columns.length ? profiles[index] : undefined;
  return (
    <>
      {preview.losses.map((loss) => (
        <details key={loss} className="loss">
          <summary>
            <TriangleAlert /> A run would stop here. {loss.split("\n")[0]}
          </summary>
          <pre>{loss}</pre>
        </details>
      ))}
      {preview.kind !== "table" && (
        <div className="actions">
          <Conversions kind={preview.kind} />
        </div>
      )}
      <Grid
        label="Preview"
        subject={serial}
        preview={preview}
        selected={selectedColumns}
        headerHeight={withProfile ? 132 : 32}
        header={(column, index) => (
          <ColumnHeader
            column={column}
            profile={withProfile ? (wholeData(index) ?? column.profile) : undefined}
          />
        )}
        onHeaderKey={onHeaderKey}
        onCell={(place, cell, asked) =>
          (asked || opened || isNested(kindOf(cell)) || kindOf(cell) === "error") && setOpened(place)
        }
        onEnd={loadMoreRows}
      />
      {preview.rows === 0 && <p className="no-rows">This {preview.kind} is empty.</p>}
      {opened && request && phase === "ready" && (
        <CellDetails
          key={JSON.stringify(opened)}
          request={request}
          start={{ ...opened, parent: preview }}
          onClose={() => setOpened(null)}
        />
      )}
    </>
  );
}

function StatusBar({
  profiled,
  onProfiled,
}: {
  profiled: boolean;
  onProfiled: (on: boolean) => void;
}): ReactNode {
  const { phase, preview, profiles } = usePreview();
  const table = preview?.kind === "table" ? preview : null;
  const first = Array.isArray(profiles) ? profiles[0] : undefined;
  const rows =
    preview && hasRows(preview) && `${preview.complete ? "" : "first "}${counted(preview.rows, "row")}`;
  return (
    <footer className="status-bar">
      <span role="status">
        {[table && counted(table.columns.length, "column"), rows].filter(Boolean).join(", ")}
      </span>
      {table && profiled && profiles === "loading" && (
        <span>
          <Spinner /> Profiling the whole data
        </span>
      )}
      {profiled && first && (
        <span>Profiles of all {counted(first.valid + first.errors + first.empty, "row")}</span>
      )}
      {table && profiled && (
        <button
          type="button"
          className="link"
          disabled={phase !== "ready"}
          onClick={() => attempt(profiles ? stopProfiling : profileWholeData)}
        >
          {profiles === "loading" ? "Cancel" : profiles ? "Profile the preview" : "Profile the whole data"}
        </button>
      )}
      {table && (
        <Button
          look="quiet"
          icon={ChartNoAxesColumn}
          aria-pressed={profiled}
          onClick={() => onProfiled(!profiled)}
        >
          Column profiles
        </Button>
      )}
    </footer>
  );
}

/** It waits, so that a quick preview does not flash. */
function Loading(): ReactNode {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), 300);
    return () => clearTimeout(timer);
  }, []);
  return (
    slow && (
      <div className="veil">
        <div className="loading">
          <Spinner /> Evaluating
          <Button onClick={cancelPreview}>Cancel</Button>
        </div>
      </div>
    )
  );
}

export function PreviewPane({ query }: { query: Query }): ReactNode {
  const { phase, preview, serial, failure, request } = usePreview();
  const [profiled, setProfiled] = useState(true);
  const fault = failure?.details;
  const retry = (
    <Button icon={RefreshCw} onClick={() => attempt(refreshPreview)}>
      Try again
    </Button>
  );
  return (
    <>
      <section className="preview" aria-label="Result" aria-busy={phase === "loading"}>
        {preview &&
          (hasRows(preview) ? (
            <Rows preview={preview} profiled={profiled} />
          ) : (
            <SingleValue key={serial} preview={preview} query={query} />
          ))}
        {phase === "failed" && (
          <FailureReport failure={failure}>
            <div className="actions">
              {fault?.query &&
                fault.step &&
                (fault.query !== request?.query || fault.step !== request.step) && (
                  <Button onClick={() => select(fault)}>Go to the error</Button>
                )}
              {retry}
            </div>
          </FailureReport>
        )}
        {phase === "cancelled" && (
          <EmptyState icon={CircleSlash} title="The preview was cancelled">
            {retry}
          </EmptyState>
        )}
        {phase === "loading" && <Loading />}
      </section>
      <StatusBar profiled={profiled} onProfiled={setProfiled} />
    </>
  );
}
