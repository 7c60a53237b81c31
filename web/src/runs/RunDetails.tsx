import type { ReactNode } from "react";
import type { QueryReport, RunReport, StepLink } from "../api";
import { select, useDocument } from "../state/document";
import { useShell } from "../state/shell";
import { Report } from "../ui/basics";
import { byteSize, counted, duration, grouped, moment } from "../ui/format";
import { Timeline } from "./charts";
import { Status } from "./Status";

function Figures({ figures }: { figures: Record<string, string> }): ReactNode {
  return (
    <dl className="figures">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A link, if the run was of the open dataflow and that still has the query. */
function StepName({ place, run }: { place: StepLink; run: RunReport }): ReactNode {
  const outline = useDocument((state) => state.outline);
  const name = [place.query, place.step].filter(Boolean).join(" › ");
  if (outline?.name !== run.dataflow || !outline.queries.some((query) => query.name === place.query))
    return name;
  const go = () => {
    select(place);
    useShell.setState({ view: "editor" });
  };
  return (
    <button type="button" className="link" onClick={go}>
      {name}
    </button>
  );
}

const capacityUnits = (units: number): string => `${units.toFixed(units < 10 ? 2 : 1)} CU·s`;

function QueryDetails({ query, run }: { query: QueryReport; run: RunReport }): ReactNode {
  const busy = run.queries.reduce((seconds, each) => seconds + each.duration_seconds, 0);
  const figures = {
    Duration: duration(query.duration_seconds),
    Partitions: grouped(query.partitions),
    "Rows read": grouped(query.rows_read),
    "Bytes read": byteSize(query.bytes_read),
    "Rows written": grouped(query.rows_written),
    "Bytes written": byteSize(query.bytes_written),
    "Share of CU": capacityUnits(busy > 0 ? (run.estimated_cu_seconds * query.duration_seconds) / busy : 0),
  };
  return (
    <article className="card" aria-label={query.name}>
      <header>
        <h3>{query.name}</h3>
        {query.engine && <span className="engine">{query.engine}</span>}
        <Status status={query.status} />
      </header>
      {query.why && <p>{query.why}</p>}
      {query.error && (
        <Report text={query.error}>
          {query.fault?.query && (
            <p>
              Stopped at <StepName place={query.fault} run={run} />
            </p>
          )}
        </Report>
      )}
      {query.status === "Completed" && <Figures figures={figures} />}
      {query.timeline.length > 0 && <Timeline partitions={query.timeline} seconds={run.duration_seconds} />}
      <dl className="facts">
        {query.destination && <dt>Destination</dt>}
        {query.destination && (
          <dd>
            {query.destination} ({query.update_method.toLowerCase()}
            {query.version === null ? "" : `, version ${query.version}`})
          </dd>
        )}
        {query.slowest_steps.length > 0 && <dt>Slowest steps</dt>}
        {query.slowest_steps.slice(0, 3).map((step, index) => (
          <dd key={index}>
            <StepName place={step} run={run} /> <small>{duration(step.seconds)}</small>
          </dd>
        ))}
      </dl>
      {[...query.accepted_losses, ...query.notes].map(({ rule, count, first }) => (
        <details key={rule}>
          <summary>
            {counted(count, "case")} of {rule}
          </summary>
          <pre>{first}</pre>
        </details>
      ))}
    </article>
  );
}

export function RunDetails({ run }: { run: RunReport }): ReactNode {
  const figures = {
    Duration: duration(run.duration_seconds),
    "Rows written": grouped(run.queries.reduce((rows, query) => rows + query.rows_written, 0)),
    "Estimated CU": capacityUnits(run.estimated_cu_seconds),
    Threads: String(run.threads),
  };
  return (
    <>
      <header>
        <h2>{moment(run.started_at)}</h2>
        <Status status={run.status} />
        <small>
          {run.dataflow} · {run.id}
        </small>
      </header>
      <Figures figures={figures} />
      {run.error && <Report text={run.error} />}
      {run.queries.map((query, index) => (
        <QueryDetails key={index} query={query} run={run} />
      ))}
    </>
  );
}
