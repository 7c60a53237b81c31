import { CircleAlert, CircleCheck, CircleSlash } from "lucide-react";
import type { ReactNode } from "react";
import { Spinner } from "../ui/basics";

export const toneOf = (status: string): string =>
  status === "Completed" ? "completed" : /Failed|Killed/.test(status) ? "failed" : "muted";

export function Status({ status }: { status: string }): ReactNode {
  const Icon =
    status === "InProgress"
      ? Spinner
      : ({ completed: CircleCheck, failed: CircleAlert }[toneOf(status)] ?? CircleSlash);
  return (
    <span className={`status ${toneOf(status)}`}>
      <Icon />
      {status === "InProgress" ? "In progress" : status}
    </span>
  );
}
