// The preview of the selected step. It follows the document, and a newer request cancels an older one.
import { create } from "zustand";
import {
  asFailure,
  call,
  type Column,
  type Failure,
  type Preview,
  type PreviewRequest,
  type Profile,
} from "../api";
import { useDocument } from "./document";

const firstRows = 1000;

interface PreviewState {
  phase: "none" | "loading" | "ready" | "failed" | "cancelled";
  request: PreviewRequest | null;
  /** While loading, this is still the one before. */
  preview: Preview | null;
  /** Changes with the step, but not when more of its rows arrive. */
  serial: number;
  failure: Failure | null;
  /** Of the whole data. */
  profiles: Profile[] | "loading" | null;
  selectedColumns: string[];
}

export const usePreview = create<PreviewState>(() => ({
  phase: "none",
  request: null,
  preview: null,
  serial: 0,
  failure: null,
  profiles: null,
  selectedColumns: [],
}));
const { getState, setState } = usePreview;

let loading = new AbortController();
let profiling = new AbortController();

export function stopProfiling(): void {
  profiling.abort();
  setState({ profiles: null });
}

function load(request: PreviewRequest, grows = false): void {
  loading.abort();
  const { signal } = (loading = new AbortController());
  if (!grows) stopProfiling();
  setState({ phase: "loading", request });
  call("preview", request, signal).then(
    (preview) => {
      if (signal.aborted) return;
      const { serial, selectedColumns } = getState();
      const kept = selectedColumns.filter((name) => preview.columns.some((column) => column.name === name));
      setState({
        phase: "ready",
        preview,
        serial: grows ? serial : serial + 1,
        failure: null,
        selectedColumns: kept,
      });
    },
    (thrown: unknown) => {
      if (!signal.aborted) setState({ phase: "failed", preview: null, failure: asFailure(thrown) });
    },
  );
}

export function cancelPreview(): void {
  loading.abort();
  setState({ phase: "cancelled", preview: null, failure: null });
}

export async function refreshPreview(): Promise<void> {
  await call("refresh", {});
  const { request } = getState();
  if (request) load(request);
}

export function loadMoreRows(): void {
  const { phase, request, preview } = getState();
  if (phase === "ready" && request && preview?.may_grow) load({ ...request, rows: preview.rows * 10 }, true);
}

export async function profileWholeData(): Promise<void> {
  const { request } = getState();
  if (!request) return;
  const { signal } = (profiling = new AbortController());
  setState({ profiles: "loading" });
  try {
    const profiles = await call("profile", request, signal);
    if (!signal.aborted) setState({ profiles });
  } catch (thrown) {
    if (signal.aborted) return;
    stopProfiling();
    throw thrown;
  }
}

/** The table that a click would transform. */
export interface Table {
  id: number;
  columns: Column[];
  names: string[];
  selected: string[];
}

export function currentTable(): Table | null {
  const { phase, preview, selectedColumns } = getState();
  if (phase !== "ready" || preview?.kind !== "table" || useDocument.getState().draft.read_only) return null;
  return {
    id: preview.id,
    columns: preview.columns,
    names: preview.columns.map((column) => column.name),
    selected: selectedColumns,
  };
}

useDocument.subscribe(({ draft, query, step }, before) => {
  if (draft === before.draft && query === before.query && step === before.step) return;
  if (query !== before.query) setState({ preview: null, selectedColumns: [] });
  if (query) return load({ draft, query, step, rows: firstRows });
  loading.abort();
  setState({ phase: "none", request: null, failure: null });
});
