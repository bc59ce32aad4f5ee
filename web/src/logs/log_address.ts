import { LOG_FILTERS, type LogQuery } from "../data/run_source";
import { Store } from "../data/store";
import { numberIn, setQuery, withQuery } from "../shell/address";

const NOWHERE: LogQuery = Object.fromEntries(
  ["source", "line", "time", "q", ...LOG_FILTERS].map((name) => [name, null]),
);

/** Counts jumps, so that a second one to the same line scrolls there again. */
export const jumps = new Store(0);

export function logQueryIn(query: URLSearchParams): LogQuery {
  return {
    ...Object.fromEntries(["source", "q", ...LOG_FILTERS].map((name) => [name, query.get(name)])),
    line: Math.floor(numberIn(query, "line") ?? 0) || null,
    time: numberIn(query, "time"),
  };
}

export const logAddress = (place: LogQuery): string => withQuery({ ...NOWHERE, ...place });

export function jumpToLog(place: LogQuery): void {
  setQuery({ ...NOWHERE, ...place });
  jumps.set(jumps.value + 1);
  document.getElementById("logs")?.scrollIntoView();
}
