// The server's calls (src/server/api.cc), and what they take and give.
import type { Code } from "./m/code";

export interface Draft {
  path: string;
  read_only: boolean;
  mashup: string;
  metadata: string;
}

export interface Step {
  name: string;
  identifier: string;
  code: string;
}

export interface Query extends Step {
  kind: "query" | "function" | "parameter" | "destination";
  steps: Step[];
  staged: boolean;
  output: boolean;
  attributes: string;
  parameter_type: string;
  keys: Partial<Record<string, string>>;
}

export interface Options {
  culture: string;
  partitioned: boolean;
  modern: boolean;
  fast_copy: boolean;
}

export interface Outline extends Options {
  name: string;

  left_out: string[];
  queries: Query[];
}

/** One that names no query is of the query that an edit before it added. */
export type Edit =
  | { verb: "add_step"; query: string; step: string; name: string; code: Code }
  | { verb: "set_step"; query: string; step: string; code: Code }
  | { verb: "rename_step"; query: string; step: string; name: string }
  | { verb: "delete_step" | "move_step_down"; query: string; step: string }
  | { verb: "add_query"; name: string; code: Code; role: "staged" | "helper" | "destination" }
  | { verb: "import"; name: string; section: string }
  | { verb: "set_query"; query: string; code: Code }
  | { verb: "set_parameter"; query: string; code: Code; type?: Code }
  | { verb: "rename_query"; query: string; name: string }
  | { verb: "delete_query"; query: string }
  | { verb: "set_attribute"; query?: string; name: string; code?: Code }
  | { verb: "set_staging"; query: string; staged: boolean }
  | ({ verb: "set_options" } & Partial<Options>)
  | { verb: "set_mashup"; text: string };

/** A text, or any other cell as its kind and how it is shown. */
export type Cell = string | [kind: string, shown: string];
/** By column, then by row. */
export type Tile = Cell[][];

export interface CellPlace {
  row: number;
  column: number;
}

export interface Profile {
  valid: number;
  errors: number;
  empty: number;
  kind: string;
  distinct: number;
  unique: number;
  counted_all: boolean;
  commonest: [shown: string, count: number][];
  least: string;
  greatest: string;
  histogram: number[];
}

export interface Column {
  name: string;
  field: string;
  type: string;
  profile: Profile;
  nested_names: string[];
}

export interface PreviewRequest {
  draft: Draft;
  query: string;
  step?: string;
  path?: CellPlace[];
  rows?: number;
}

export interface Preview {
  id: number;
  kind: string;
  rows: number;
  complete: boolean;
  may_grow: boolean;
  columns: Column[];
  losses: string[];
  tile_rows: number;
  tile_columns: number;
  first_tile: Tile;
}

export type CellError = Record<
  "reason" | "message" | "value" | "hint" | "query" | "step" | "file",
  string
> & {
  line: number;
};

export interface Problem {
  message: string;
  line: number;
  column: number;
  length: number;
}

export interface LibraryName {
  name: string;
  signature: string;
  summary: string;
}

export interface Answer<T> {
  pattern: string;
  value: T;
}

export interface SurveyRequest {
  folder: string;
  is_file: boolean;
  code_page?: Answer<number>[];
  day_first?: Answer<boolean>[];
  decimal_comma?: Answer<boolean>[];
  delimiter?: Answer<string>[];
  sheet?: Answer<string>[];
  header_row?: Answer<number>[];
  footer_rows?: Answer<number>[];
  excluded?: string[];
  text_columns?: string[];
  null_texts?: string[];
}

export interface Survey {
  columns: { name: string; type: string }[];
  files: { path: string; format: string; rows: number; differences: { text: string }[] }[];
  excluded: string[];
  other_files: string[];
  problems: { kind: string; file: string; line: number | null; cause: string; remedy: string }[];
  section?: string;
}

export interface Partition {
  start_seconds: number;
  duration_seconds: number;
  thread: number;
  rows: number;
  file: string | null;
}

export interface StepLink {
  query: string | null;
  step: string | null;
}

export interface QueryReport {
  name: string;
  status: string;
  duration_seconds: number;
  engine: string | null;
  why: string | null;
  partitions: number;
  rows_read: number;
  bytes_read: number;
  rows_written: number;
  bytes_written: number;
  destination: string | null;
  update_method: string;
  version: number | null;
  error: string | null;
  fault: StepLink | null;
  accepted_losses: { rule: string; count: number; first: string }[];
  notes: { rule: string; count: number; first: string }[];
  slowest_steps: (StepLink & { seconds: number })[];
  timeline: Partition[];
}

export interface RunReport {
  id: string;
  dataflow: string;
  status: string;
  started_at: string;
  duration_seconds: number;
  estimated_cu_seconds: number;
  threads: number;
  error: string | null;
  queries: QueryReport[];
}

export interface RunState {
  running: boolean;
  seconds: number;
  queries: { name: string; rows: number; pieces_done: number; pieces_known: number }[];
  report: RunReport | null;
  error: string;
}

type Nothing = Record<string, never>;

interface Calls {
  open(request: { path?: string }): { draft: Draft; version: string; dataflows: string[]; query: string };
  outline(request: { draft: Draft }): Outline;
  edit(request: { draft: Draft; edits: Edit[] }): { draft: Draft; outline: Outline; made: string };
  save(request: { draft: Draft; version: string }): { version: string };
  save_as(request: { draft: Draft; path: string }): Nothing;
  library(request: Nothing): LibraryName[];
  check(request: { code: string; known: string[] }): Problem[];
  preview(request: PreviewRequest): Preview;
  profile(request: PreviewRequest): Profile[];
  tile(request: { id: number } & CellPlace): Tile;
  cell(request: { id: number } & CellPlace): { cell: Cell; literal?: string; error?: CellError };
  values(request: { id: number; column: number }): {
    values: { cell: Cell; literal: string; count: number }[];
    complete: boolean;
  };
  refresh(request: Nothing): Nothing;
  folder(request: { path: string }): {
    path: string;
    parent: string;
    entries: { name: string; path: string; is_folder: boolean; size: number }[];
  };
  settings(request: {
    draft: Draft;
  }): { workspace: string } & Record<"connections" | "maps" | "overridden" | "parameters", string[]>;
  survey(request: { draft: Draft } & SurveyRequest): Survey;
  runs(request: { draft: Draft }): { runs: RunReport[]; warnings: string[] };
  run_report(request: { draft: Draft; id: string }): RunReport;
  start_run(request: { path: string }): RunState;
  cancel_run(request: Nothing): RunState;
  run_state(request: Nothing): RunState;
}

export type CallName = keyof Calls;
export type RequestOf<Name extends CallName> = Parameters<Calls[Name]>[0];
export type ReplyOf<Name extends CallName> = ReturnType<Calls[Name]>;

interface FailureDetails extends Partial<StepLink> {
  message: string;
  reason?: string;
  report?: string;
}

export class Failure extends Error {
  constructor(
    readonly details: FailureDetails,
    readonly status = 0,
  ) {
    super(details.message);
  }
}

export function asFailure(thrown: unknown): Failure {
  return thrown instanceof Failure
    ? thrown
    : new Failure({ message: thrown instanceof Error ? thrown.message : String(thrown) });
}

/** Aborting `signal` also stops the server's work. */
export async function call<Name extends CallName>(
  name: Name,
  request: RequestOf<Name>,
  signal?: AbortSignal,
): Promise<ReplyOf<Name>> {
  const response = await fetch(`/api/${name}${location.search}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  }).catch(() => {
    throw new Failure({ message: "The server does not answer. Is pqflow serve still running?" });
  });
  if (response.ok) return (await response.json()) as ReplyOf<Name>;
  const text = await response.text();
  throw new Failure(
    text.startsWith("{") ? (JSON.parse(text) as FailureDetails) : { message: text },
    response.status,
  );
}

export const kindOf = (cell: Cell): string => (typeof cell === "string" ? "text" : cell[0]);
export const shown = (cell: Cell): string => (typeof cell === "string" ? cell : cell[1]);
export const isNested = (kind: string): boolean => ["table", "record", "list", "binary"].includes(kind);
