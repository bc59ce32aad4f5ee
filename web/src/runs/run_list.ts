import { useState } from "preact/hooks";
import type { RunList, RunRow } from "../api";
import { getJson, type Query } from "../data/http";
import { type Resource, useResource } from "../data/resource";
import { DAY, HOUR, now, rfc3339, seconds } from "../text/time";

const PAGE = 50;
const MOST_REQUESTS = 20;

export const PERIODS: Record<string, [label: string, seconds: number]> = {
  "1h": ["Last hour", HOUR],
  "24h": ["Last 24 hours", DAY],
  "7d": ["Last 7 days", 7 * DAY],
  "30d": ["Last 30 days", 30 * DAY],
};

export const isActive = (run: RunRow): boolean => run.state === "running" || run.state === "pending";

/** How long it ran or has run; null if it has not started, or its end is not known. */
export function runSeconds(run: RunRow): number | null {
  if (!run.start || (!run.end && !isActive(run))) return null;
  return (run.end ? seconds(run.end) : now()) - seconds(run.start);
}

/** Reads every shown page again, since a new run moves all their borders. */
async function loadPages({ within, ...filters }: Query, pages: number, signal: AbortSignal): Promise<RunList> {
  const period = PERIODS[within ?? ""];
  if (period) filters.since = rfc3339(now() - period[1]);
  const list: RunList = { runs: [], next: null };
  // A search of many runs can give a short page, and go on in the next.
  for (
    let asked = 0;
    asked === 0 || (list.next && list.runs.length < pages * PAGE && asked < pages * MOST_REQUESTS);
    asked++
  ) {
    const limit = Math.min(PAGE, pages * PAGE - list.runs.length);
    const { runs, next } = await getJson<RunList>("runs", { ...filters, limit, after: list.next }, signal);
    list.runs.push(...runs);
    list.next = next;
  }
  return list;
}

export type LiveRunList = Resource<RunList> & { loadMore: () => void };

/** `filters` are the API's, and `within`, a key of PERIODS. */
export function useRunList(filters: Query): LiveRunList {
  const key = JSON.stringify(filters);
  const [extent, setExtent] = useState({ key, pages: 1 });
  const pages = extent.key === key ? extent.pages : 1;
  const list = useResource(
    `${pages}${key}`,
    (signal) => loadPages(filters, pages, signal),
    () => true,
  );
  return { ...list, loadMore: () => setExtent({ key, pages: pages + 1 }) };
}
