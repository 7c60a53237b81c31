import type { Column } from "../api";
import type { Scope } from "../m/assistance";
import { selectedQuery, useDocument } from "../state/document";

/** For code inside a step of the selected query; or without `withSteps`, for a whole query. */
export function scopeOf(columns: Column[], withSteps = true): Scope {
  const state = useDocument.getState();
  const steps = withSteps ? (selectedQuery(state)?.steps ?? []) : [];
  return { names: [...steps, ...(state.outline?.queries ?? [])], columns };
}
