import { History } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useDocument } from "../state/document";
import { useRun } from "../state/run";
import { EmptyState, FailureReport, Spinner } from "../ui/basics";
import { CheckField } from "../ui/fields";
import { duration, moment } from "../ui/format";
import { useCall } from "../ui/useCall";
import { DurationChart } from "./charts";
import { RunDetails } from "./RunDetails";
import { Status } from "./Status";

const show = (shownId: string): void => useRun.setState({ shownId });

export function Runs(): ReactNode {
  const { draft, outline } = useDocument();
  const shownId = useRun((state) => state.shownId);
  const occasion = useRun(({ live }) =>
    live?.running ? live.queries.map((query) => query.name).join() : live?.report?.id,
  );
  const [ofAll, setOfAll] = useState(false);
  const history = useCall("runs", { draft }, occasion);
  const all = history.reply?.runs ?? [];
  const runs = all.filter((run) => ofAll || run.dataflow === outline?.name);
  const shown = runs.find((run) => run.id === shownId) ?? runs[0];
  const report = useCall("run_report", shown ? { draft, id: shown.id } : null, shown);

  function onKeyDown(event: KeyboardEvent) {
    const at = runs.findIndex((run) => run === shown);
    const next = runs[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: runs.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    show(next.id);
    document.getElementById(next.id)?.scrollIntoView({ block: "nearest" });
  }

  const scope = all.some((run) => run.dataflow !== outline?.name) && (
    <CheckField label="All dataflows" value={ofAll} onChange={setOfAll} />
  );
  if (!shown) {
    return (
      <main className="run-details">
        <FailureReport failure={history.failure} />
        {history.loading && <Spinner />}
        {history.reply && (
          <EmptyState icon={History} title="No runs yet">
            <p>Runs from here and from the command line appear with their engines, rows and timings.</p>
            {scope}
          </EmptyState>
        )}
      </main>
    );
  }
  return (
    <div className="panes">
      <aside className="pane history" aria-label="History">
        <header>
          <h2>Duration</h2>
          {scope}
        </header>
        <DurationChart runs={runs} shown={shown.id} onShow={show} />
        {history.reply?.warnings.map((warning) => (
          <p key={warning} className="hint warning">
            {warning}
          </p>
        ))}
        <ul
          className="name-list"
          role="listbox"
          aria-label="Runs"
          aria-activedescendant={shown.id}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {runs.map((run) => (
            <li
              key={run.id}
              id={run.id}
              role="option"
              aria-selected={run === shown}
              onClick={() => show(run.id)}
            >
              <span>{ofAll ? `${run.dataflow}, ${moment(run.started_at)}` : moment(run.started_at)}</span>
              <Status status={run.status} />
              <small>{duration(run.duration_seconds)}</small>
            </li>
          ))}
        </ul>
      </aside>
      <main className="run-details" tabIndex={0} aria-label="Run details">
        <FailureReport failure={report.failure} />
        <RunDetails run={report.reply?.id === shown.id ? report.reply : shown} />
      </main>
    </div>
  );
}
