import { useMemo } from "preact/hooks";
import type { RunDetails } from "../api";
import { isSearch, LOG_FILTERS, type LogQuery } from "../data/run_source";
import { setQuery } from "../shell/address";
import { quantity } from "../text/quantity";
import { capitalised } from "../text/words";
import { SearchField } from "../ui/fields";

function choicesOf({ logs, devices }: RunDetails, name: (typeof LOG_FILTERS)[number]): string[] {
  const values = logs.flatMap((log) => log[name] ?? []).map(String);
  // One log can hold many ranks' lines.
  if (name === "rank") values.push(...devices.flatMap(({ ranks }) => ranks).map(String));
  return [...new Set(values)].sort(new Intl.Collator("en", { numeric: true }).compare);
}

export function LogControls({ details, query, reading }: { details: RunDetails; query: LogQuery; reading: string }) {
  const searching = isSearch(query);
  const choices = useMemo(() => LOG_FILTERS.map((name) => ({ name, values: choicesOf(details, name) })), [details]);
  // A new search covers all logs, whichever one was open.
  const narrow = (changes: LogQuery) =>
    setQuery({ line: null, time: null, ...(!searching && { source: null }), ...changes }, "replace");
  const sources = (output: boolean, label: string) => {
    const logs = details.logs.filter((log) => log.is_output === output);
    return (
      logs.length > 0 && (
        <optgroup label={label}>
          {logs.map(({ source, bytes }) => (
            <option key={source} value={source}>
              {source} ({quantity(bytes, "bytes")})
            </option>
          ))}
        </optgroup>
      )
    );
  };
  return (
    <>
      <SearchField label="Search logs" value={query.q ?? ""} onChange={(q) => narrow({ q })} />
      <select
        aria-label="Log"
        value={query.source ?? (searching ? "" : reading)}
        onChange={(event) => setQuery({ source: event.currentTarget.value, line: null })}
      >
        {searching && <option value="">All logs</option>}
        {sources(true, "Output")}
        {sources(false, "Other evidence")}
      </select>
      {choices
        .filter(({ name, values }) => values.length > 1 || query[name])
        .map(({ name, values }) => (
          <select
            key={name}
            aria-label={capitalised(name)}
            value={query[name] ?? ""}
            onChange={(event) => narrow({ [name]: event.currentTarget.value })}
          >
            <option value="">All {name}s</option>
            {[...new Set([...values, query[name] || []].flat())].map((value) => (
              <option key={value} value={value}>
                {name === "rank" ? `Rank ${value}` : value}
              </option>
            ))}
          </select>
        ))}
    </>
  );
}
