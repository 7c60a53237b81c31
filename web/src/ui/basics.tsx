// Small parts that every view uses.
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Failure } from "../api";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: LucideIcon;
  look?: "plain" | "quiet" | "primary";
}

export function Button({ icon: Icon, look = "plain", children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button ${look}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export const Spinner = (): ReactNode => <LoaderCircle className="spinner" />;

export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty-state">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** An error's first line, then the lines that say where it arose. */
export function Report({ text, children }: { text: string; children?: ReactNode }): ReactNode {
  const [first, ...rest] = text.split("\n");
  return (
    <div className="report" role="alert">
      <CircleAlert />
      <div>
        <strong>{first}</strong>
        {rest.length > 0 && <pre>{rest.join("\n")}</pre>}
        {children}
      </div>
    </div>
  );
}

export function FailureReport({
  failure,
  children,
}: {
  failure?: Failure | null;
  children?: ReactNode;
}): ReactNode {
  return failure && <Report text={failure.details.report ?? failure.message}>{children}</Report>;
}
