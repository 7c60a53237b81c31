import type { ReactNode } from "react";
import type { Partition, RunReport } from "../api";
import { counted, duration, moment } from "../ui/format";
import { toneOf } from "./Status";

const mostBars = 40;

/** `runs` has the newest first. The list beside it gives the keyboard the same choice. */
export function DurationChart({
  runs,
  shown,
  onShow,
}: {
  runs: RunReport[];
  shown: string;
  onShow: (id: string) => void;
}): ReactNode {
  const recent = runs.slice(0, mostBars).toReversed();
  const longest = Math.max(...recent.map((run) => run.duration_seconds), 0.001);
  return (
    <figure className="duration-chart" aria-label="Durations of recent runs">
      <div className="axis">
        {[1, 0.5, 0].map((share) => (
          <span key={share}>{share === 0 ? "0" : duration(longest * share)}</span>
        ))}
      </div>
      <div className="bars">
        {recent.map((run) => (
          <span
            key={run.id}
            aria-current={run.id === shown}
            title={`${moment(run.started_at)}: ${duration(run.duration_seconds)}`}
            onClick={() => onShow(run.id)}
          >
            <i
              className={toneOf(run.status)}
              style={{ height: `${(100 * run.duration_seconds) / longest}%` }}
            />
          </span>
        ))}
      </div>
    </figure>
  );
}

/** A lane per thread, over the whole run's `seconds`. */
export function Timeline({ partitions, seconds }: { partitions: Partition[]; seconds: number }): ReactNode {
  const lanes = [...Map.groupBy(partitions, (each) => each.thread)].toSorted(
    ([left], [right]) => left - right,
  );
  const share = (time: number) => `${(100 * time) / seconds}%`;
  return (
    <figure className="timeline" aria-label="Timeline of partitions">
      {lanes.map(([thread, pieces], lane) => [
        <span key="name">Thread {lane + 1}</span>,
        <div key={thread} className="lane">
          {pieces.map(({ start_seconds, duration_seconds, rows, file }, index) => (
            <i
              key={index}
              style={{ left: share(start_seconds), width: share(duration_seconds) }}
              title={`${file ?? "A partition"}: ${counted(rows, "row")} in ${duration(duration_seconds)}`}
            />
          ))}
        </div>,
      ])}
      <div className="axis">
        {[0, 0.25, 0.5, 0.75, 1].map((part) => (
          <span key={part}>{part === 0 ? "0" : duration(seconds * part)}</span>
        ))}
      </div>
    </figure>
  );
}
