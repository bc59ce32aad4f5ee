import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { LogLine } from "../api";
import type { ApiError } from "../data/http";
import { asApiError } from "../data/resource";
import { isSearch, type LogQuery, type RunSource } from "../data/run_source";

const PAGE = 200;
/** A followed log would otherwise grow until the tab is slow. */
const MOST_LINES = 3000;

/** The stretch of a log, or the matches, on screen. */
export interface LogWindow {
  /** Names the query that it answers. */
  key: string;
  searched: boolean;
  lines: LogLine[];
  focus: number | null;
  hasEarlier: boolean;
  hasLater: boolean;
  /** A search's cursor. */
  next: string | null;
}

type Loader = (signal: AbortSignal) => Promise<LogWindow>;

async function open(run: RunSource, query: LogQuery, signal: AbortSignal): Promise<LogWindow> {
  const key = JSON.stringify(query);
  if (isSearch(query)) {
    const { lines, next } = await run.logs({ ...query, line: null, time: null, limit: PAGE }, signal);
    return { key, searched: true, lines, next, focus: null, hasEarlier: false, hasLater: next !== null };
  }
  const { source, line, time } = query;
  const start = line ? { line: Math.max(1, line - PAGE / 2) } : { time };
  const { lines, focus } = await run.logs({ source, ...start, limit: PAGE }, signal);
  return {
    key,
    searched: false,
    lines,
    next: null,
    focus: line ?? focus,
    hasEarlier: run.pagesLogs && (lines[0]?.line ?? 1) > 1,
    hasLater: run.pagesLogs && (line ?? time) != null && lines.length >= PAGE,
  };
}

async function withEarlier(run: RunSource, shown: LogWindow, signal: AbortSignal): Promise<LogWindow> {
  const first = shown.lines[0];
  if (!first) return shown;
  const line = Math.max(1, first.line - PAGE);
  const page = await run.logs({ source: first.source, line, limit: first.line - line }, signal);
  const added = page.lines.filter((each) => each.line < first.line);
  const lines = [...added, ...shown.lines];
  return {
    ...shown,
    lines: lines.slice(0, MOST_LINES),
    hasEarlier: line > 1 && added.length > 0,
    hasLater: shown.hasLater || lines.length > MOST_LINES,
  };
}

async function withLater(run: RunSource, query: LogQuery, shown: LogWindow, signal: AbortSignal): Promise<LogWindow> {
  const last = shown.lines.at(-1);
  if (shown.searched) {
    const page = await run.logs({ ...query, line: null, time: null, after: shown.next, limit: PAGE }, signal);
    return { ...shown, lines: [...shown.lines, ...page.lines], next: page.next, hasLater: page.next !== null };
  }
  if (!last) return open(run, query, signal);
  // The last line is read again because it may have been unfinished.
  const page = await run.logs({ source: last.source, line: last.line, limit: PAGE }, signal);
  const lines = [...shown.lines.filter(({ line }) => line < (page.lines[0]?.line ?? last.line + 1)), ...page.lines];
  return {
    ...shown,
    lines: lines.slice(-MOST_LINES),
    hasEarlier: shown.hasEarlier || lines.length > MOST_LINES,
    hasLater: page.lines.length >= PAGE,
  };
}

export function useLogWindow(run: RunSource, query: LogQuery) {
  const key = JSON.stringify(query);
  const [shown, setShown] = useState<LogWindow | null>(null);
  const [error, setError] = useState<ApiError | null>(null);
  const request = useRef<AbortController | null>(null);

  const load = async (loader: Loader) => {
    request.current?.abort();
    const controller = new AbortController();
    request.current = controller;
    try {
      const loaded = await loader(controller.signal);
      if (controller.signal.aborted) return;
      setShown(loaded);
      setError(null);
    } catch (failure) {
      if (controller.signal.aborted) return;
      setError(asApiError(failure));
    }
    request.current = null;
  };
  const retry = () => load((signal) => open(run, query, signal));
  useLayoutEffect(() => {
    retry();
    return () => request.current?.abort();
  }, [key]);

  const current = shown?.key === key ? shown : null;
  return {
    shown: error ? current : shown,
    loading: !current && !error,
    error,
    retry,
    earlier: () => current && load((signal) => withEarlier(run, current, signal)),
    later: () => current && load((signal) => withLater(run, query, current, signal)),
    /** Reads on to the log's end, skipping ahead if it grows faster than a page at a time. */
    catchUp: () => {
      if (!current || request.current) return;
      load(async (signal) => {
        const longer = await withLater(run, query, current, signal);
        return longer.hasLater ? { ...(await open(run, { source: query.source }, signal)), key } : longer;
      });
    },
  };
}
