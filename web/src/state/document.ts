// The draft, what is selected in it, and its history. Every change goes through the server.
import { create } from "zustand";
import {
  asFailure,
  call,
  type Draft,
  type Edit,
  type Failure,
  type Outline,
  type Query,
  type StepLink,
} from "../api";
import type { NewStep } from "../m/transforms";

interface Snapshot {
  draft: Draft;
  /** Null if the M does not parse, and then `failure` says why. */
  outline: Outline | null;
  failure: Failure | null;
  query: string;
  step: string;
}

interface DocumentState extends Snapshot {
  saved: Draft;
  version: string;
  dataflows: string[];
  past: Snapshot[];
  future: Snapshot[];
}

const noDraft: Draft = { path: "", read_only: true, mashup: "", metadata: "" };

export const useDocument = create<DocumentState>(() => ({
  draft: noDraft,
  outline: null,
  failure: null,
  query: "",
  step: "",
  saved: noDraft,
  version: "",
  dataflows: [],
  past: [],
  future: [],
}));
const { getState, setState } = useDocument;

export const selectedQuery = ({ outline, query }: Snapshot): Query | undefined =>
  outline?.queries.find((each) => each.name === query);
export const isDirty = ({ draft, saved }: DocumentState): boolean =>
  draft.mashup !== saved.mashup || draft.metadata !== saved.metadata;

/** What is wanted if it exists; else the first output, and its last step. */
function selection(outline: Outline | null, wanted: Partial<StepLink>): Pick<Snapshot, "query" | "step"> {
  const queries = outline?.queries ?? [];
  const query =
    queries.find((each) => each.name === wanted.query) ?? queries.find((each) => each.output) ?? queries[0];
  const step = query?.steps.find((each) => each.name === wanted.step) ?? query?.steps.at(-1);
  return { query: query?.name ?? "", step: step?.name ?? "" };
}

export function select(wanted: Partial<StepLink>): void {
  setState(selection(getState().outline, wanted));
}

let pending: Promise<unknown> = Promise.resolve();

/** Each change starts from the outcome of the one before. */
function inTurn(change: () => Promise<void> | void): Promise<void> {
  const done = pending.then(change);
  pending = done.catch(() => undefined);
  return done;
}

export function open(path?: string): Promise<void> {
  return inTurn(async () => {
    const { draft, version, dataflows, query } = await call("open", { path });
    const read = await call("outline", { draft }).then(
      (outline) => ({ outline, failure: null }),
      (thrown: unknown) => ({ outline: null, failure: asFailure(thrown) }),
    );
    // So that reloading the page opens the same one.
    if (path) history.replaceState(null, "", `#${encodeURIComponent(path)}`);
    const wanted = draft.path === getState().draft.path ? getState() : { query };
    setState({
      ...read,
      ...selection(read.outline, wanted),
      draft,
      saved: draft,
      version,
      dataflows,
      past: [],
      future: [],
    });
  });
}

function snapshot({ draft, outline, failure, query, step }: Snapshot): Snapshot {
  return { draft, outline, failure, query, step };
}

/** All of `edits` or none, as one thing to undo. `then` gets the name of what they made, and says what to select. */
export function edit(edits: Edit[], then: (made: string) => Partial<StepLink> = () => ({})): Promise<void> {
  return inTurn(async () => {
    const { draft, outline, made } = await call("edit", { draft: getState().draft, edits });
    const before = getState();
    if (draft.mashup === before.draft.mashup && draft.metadata === before.draft.metadata) return;
    const selected = selection(outline, { query: before.query, step: before.step, ...then(made) });
    setState({
      draft,
      outline,
      failure: null,
      ...selected,
      past: [...before.past, snapshot(before)],
      future: [],
    });
  });
}

export const addQuery = (...adding: Edit[]): Promise<void> =>
  edit(adding, (query) => ({ query, step: null }));

export function addStep(added: NewStep): Promise<void> {
  const { query, step } = getState();
  return edit([{ verb: "add_step", query, step, ...added }], (made) => ({ query, step: made }));
}

function travel(from: "past" | "future", to: "past" | "future"): Promise<void> {
  return inTurn(() => {
    const state = getState();
    const target = state[from].at(-1);
    if (target)
      setState({ ...target, [from]: state[from].slice(0, -1), [to]: [...state[to], snapshot(state)] });
  });
}

export const undo = (): Promise<void> => travel("past", "future");
export const redo = (): Promise<void> => travel("future", "past");

export function save(): Promise<void> {
  return inTurn(async () => {
    const { draft, version } = getState();
    setState({ ...(await call("save", { draft, version })), saved: draft });
  });
}

export async function saveAs(path: string): Promise<void> {
  await inTurn(async () => void (await call("save_as", { draft: getState().draft, path })));
  await open(path);
}
