// The strip that follows a run, whichever view is open.
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { cancelRun, useRun } from "../state/run";
import { attempt, useShell } from "../state/shell";
import { Button, IconButton } from "../ui/basics";
import { counted, duration } from "../ui/format";
import { Status } from "./Status";

export function RunBanner(): ReactNode {
  const live = useRun((state) => state.live);
  const view = useShell((state) => state.view);
  if (!live || (live.report && view === "runs")) return null;
  const { running, queries, report } = live;
  const problem = live.error || (report?.error ?? report?.queries.find((query) => query.error)?.error);
  const written = report?.queries.reduce((rows, query) => rows + query.rows_written, 0) ?? 0;
  return (
    <section className="banner" aria-label="Run" aria-live="polite">
      <Status status={running ? "InProgress" : (report?.status ?? "Failed")} />
      <span>{duration(report?.duration_seconds ?? live.seconds)}</span>
      <div className="grow">
        {queries.map(({ name, rows, pieces_done, pieces_known }) => (
          <span key={name} className="query-progress">
            <strong>{name}</strong>
            <progress aria-label={name} value={pieces_known > 1 ? pieces_done / pieces_known : undefined} />
            {counted(rows, "row")}
          </span>
        ))}
        {!running && <span>{problem?.split("\n")[0] ?? `${counted(written, "row")} written`}</span>}
      </div>
      {running && <Button onClick={() => attempt(cancelRun)}>Cancel run</Button>}
      {report && <Button onClick={() => useShell.setState({ view: "runs" })}>View run</Button>}
      {!running && <IconButton icon={X} label="Dismiss" onClick={() => useRun.setState({ live: null })} />}
    </section>
  );
}
