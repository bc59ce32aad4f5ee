import type { LogPage, RunDetails, RunSeries } from "../api";
import type { Range } from "../charts/range";
import type { Report } from "../report";
import { getJson, ROOT } from "./http";

export const LOG_FILTERS = ["rank", "node", "pod", "container"] as const;

export type LogQuery = Partial<Record<"source" | "q" | "after" | (typeof LOG_FILTERS)[number], string | null>> &
  Partial<Record<"line" | "time" | "limit", number | null>>;

/** Where a run page gets its data: the server, or the file that it was saved in. */
export interface RunSource {
  bundleUrl: string | null;
  /** False if `logs` gives all that there is at once. */
  pagesLogs: boolean;
  details(signal: AbortSignal): Promise<RunDetails>;
  report(signal: AbortSignal): Promise<Report>;
  series(range: Range | null, signal: AbortSignal): Promise<RunSeries>;
  logs(query: LogQuery, signal: AbortSignal): Promise<LogPage>;
}

/** About one for each pixel of a chart. */
const POINTS = 400;

export function servedRun(id: string): RunSource {
  const base = `runs/${encodeURIComponent(id)}`;
  return {
    bundleUrl: `${ROOT}/api/v1/${base}/bundle`,
    pagesLogs: true,
    details: (signal) => getJson(`${base}/details`, {}, signal),
    report: (signal) => getJson(`${base}/report`, {}, signal),
    series: (range, signal) => getJson(`${base}/series`, { ...range, points: POINTS }, signal),
    logs: (query, signal) => getJson(`${base}/logs`, query, signal),
  };
}

export function isSearch(query: LogQuery): boolean {
  return Boolean(query.q) || LOG_FILTERS.some((name) => query[name]);
}
