// What a column's header shows below its name: its quality, and its distribution.
import { memo, type ReactNode } from "react";
import type { Profile } from "../api";
import { counted, grouped, percent } from "../ui/format";

function Distribution({ profile }: { profile: Profile }): ReactNode {
  const { commonest, histogram, distinct, least, greatest } = profile;
  const ranged = histogram.length > 0 && distinct > commonest.length;
  const bars = ranged ? histogram.map((count): [string, number] => ["", count]) : commonest;
  const tallest = Math.max(...bars.map(([, count]) => count));
  const unique = profile.unique === distinct ? "all" : grouped(profile.unique);
  const [count, more] = profile.counted_all
    ? [`${grouped(distinct)} distinct`, `, ${unique} unique`]
    : [`Over ${grouped(distinct - (distinct % 1000))} distinct`, ""];
  return (
    <>
      <div
        className="distribution"
        role="img"
        aria-label={ranged ? `Values from ${least} to ${greatest}` : "The commonest values"}
      >
        {bars.map(([value, count], index) => (
          <span
            key={index}
            title={
              ranged
                ? `${counted(count, "row")}, of those from ${least} to ${greatest}`
                : `${value}: ${counted(count, "row")}`
            }
          >
            {count > 0 && <i style={{ height: `${(100 * count) / tallest}%` }} />}
          </span>
        ))}
      </div>
      <small title={count + more}>{distinct > 0 && (distinct < 1000 ? count + more : count)}</small>
    </>
  );
}

export const ColumnProfile = memo(function ColumnProfile({ profile }: { profile: Profile }): ReactNode {
  const shares = Object.entries({ Valid: profile.valid, Error: profile.errors, Empty: profile.empty });
  const total = profile.valid + profile.errors + profile.empty;
  return (
    <div className="profile">
      <div className="quality-bar">
        {shares.map(
          ([name, count]) =>
            count > 0 && <i key={name} className={name.toLowerCase()} style={{ flexGrow: count }} />,
        )}
      </div>
      <dl>
        {shares.map(([name, count]) => (
          <div key={name} className={count > 0 ? name.toLowerCase() : "none"} title={counted(count, "cell")}>
            <dt>{name}</dt>
            <dd>{percent(count, total)}</dd>
          </div>
        ))}
      </dl>
      <Distribution profile={profile} />
    </div>
  );
});
