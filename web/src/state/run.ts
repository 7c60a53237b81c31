// The run that this server has under way, or finished last.
import { create } from "zustand";
import { call, type RunState } from "../api";

const pollMilliseconds = 120;

interface LiveState {
  live: RunState | null;
  /** The run that Recent runs shows; if empty, the latest. */
  shownId: string;
}

export const useRun = create<LiveState>(() => ({ live: null, shownId: "" }));

async function follow(first: RunState): Promise<void> {
  let live = first;
  try {
    while (live.running) {
      useRun.setState({ live });
      await new Promise((resolve) => setTimeout(resolve, pollMilliseconds));
      live = await call("run_state", {});
    }
  } finally {
    useRun.setState({ live: live.running ? null : live, shownId: "" });
  }
}

export const startRun = async (path: string): Promise<void> => follow(await call("start_run", { path }));
export const cancelRun = async (): Promise<void> => void (await call("cancel_run", {}));

/** For a page that is loaded while a run is under way. */
export async function rejoinRun(): Promise<void> {
  const live = await call("run_state", {});
  if (live.running) await follow(live);
}
