import type { LogLine, LogPage, SavedPage } from "../api";
import { seconds } from "../text/time";
import { isSearch, LOG_FILTERS, type LogQuery, type RunSource } from "./run_source";

const embedded = document.getElementById("inquest-data")?.textContent;

/** Set in a file from `diagnose --format html`, which has no server behind it. */
export const savedPage: SavedPage | null = embedded ? JSON.parse(embedded) : null;

function search(page: SavedPage, query: LogQuery): LogLine[] {
  const logs = new Map(page.details.logs.map((log) => [log.source, log]));
  const wanted = query.q?.toLowerCase() ?? "";
  const passes = (line: LogLine, name: (typeof LOG_FILTERS)[number]) =>
    !query[name] ||
    String(logs.get(line.source)?.[name]) === query[name] ||
    (name === "rank" && line.text.includes(`[rank${query.rank}]`));
  return page.lines.filter(
    (line) =>
      (!query.source || line.source === query.source) &&
      LOG_FILTERS.every((name) => passes(line, name)) &&
      line.text.toLowerCase().includes(wanted),
  );
}

function read(page: SavedPage, query: LogQuery): LogPage {
  const source = query.source ?? page.details.logs[0]?.source;
  const lines = page.lines.filter((line) => line.source === source).sort((a, b) => a.line - b.line);
  const { time } = query;
  if (time == null) return { lines, focus: null, next: null };
  const focus = lines.find((line) => line.time && seconds(line.time) >= time) ?? lines.at(-1);
  return { lines, focus: focus?.line ?? null, next: null };
}

export function savedRun(page: SavedPage): RunSource {
  return {
    bundleUrl: null,
    pagesLogs: false,
    details: async () => page.details,
    report: async () => page.report,
    series: async () => page.series,
    logs: async (query) =>
      isSearch(query) ? { lines: search(page, query), focus: null, next: null } : read(page, query),
  };
}
