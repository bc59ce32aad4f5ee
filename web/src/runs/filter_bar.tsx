import { useState } from "preact/hooks";
import type { RunRow } from "../api";
import { setQuery } from "../shell/address";
import { CAUSES, capitalised, words } from "../text/words";
import { SearchField, TextField } from "../ui/fields";
import { Icon } from "../ui/icon";
import { PERIODS } from "./run_list";

const STATES = ["", "running", "pending", "failed", "succeeded", "cancelled"];
const TYPED = ["project", "user", "node", "device", "recipe"] as const;
/** These come only from links. */
const LINKED = ["scheduler", "namespace", "since", "until"];
const NAMES = ["q", "state", "cause", "within", ...TYPED, ...LINKED];

export type Filters = Record<string, string>;

export function filtersIn(query: URLSearchParams): Filters {
  return Object.fromEntries([...query].filter(([name, value]) => NAMES.includes(name) && value));
}

export function clearFilters(): void {
  setQuery(Object.fromEntries(NAMES.map((name) => [name, null])));
}

function suggestions(runs: RunRow[], name: (typeof TYPED)[number]): string[] {
  const valueIn = (run: RunRow) =>
    name === "node" ? run.verdict?.node : name === "device" ? run.verdict?.device?.uuid : run[name];
  return [...new Set(runs.flatMap((run) => valueIn(run) ?? []))].sort();
}

export function FilterBar({ filters, runs }: { filters: Filters; runs: RunRow[] }) {
  const [open, setOpen] = useState(false);
  const chips = (open ? LINKED : [...TYPED, ...LINKED]).filter((name) => filters[name]);
  return (
    <search class="filters">
      <div class="row wrap">
        <SearchField label="Search runs" value={filters.q ?? ""} onChange={(q) => setQuery({ q }, "replace")} />
        <fieldset class="segments" aria-label="State">
          {STATES.map((state) => (
            <button
              key={state}
              type="button"
              aria-pressed={state === (filters.state ?? "")}
              onClick={() => setQuery({ state })}
            >
              {capitalised(state || "all")}
            </button>
          ))}
        </fieldset>
        <select
          aria-label="Cause"
          value={filters.cause ?? ""}
          onChange={(event) => setQuery({ cause: event.currentTarget.value })}
        >
          <option value="">Any cause</option>
          {Object.entries(CAUSES).map(([domain, causes]) => (
            <optgroup key={domain} label={capitalised(domain)}>
              {causes.map((cause) => (
                <option key={cause} value={cause}>
                  {words(cause)}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
        <select
          aria-label="Time"
          value={filters.within ?? ""}
          onChange={(event) => setQuery({ within: event.currentTarget.value })}
        >
          <option value="">Any time</option>
          {Object.entries(PERIODS).map(([name, [label]]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name="filter" />
          Filters
        </button>
      </div>
      {open && (
        <div class="typed-filters">
          {TYPED.map((name) => (
            <TextField
              key={name}
              label={capitalised(name)}
              value={filters[name] ?? ""}
              suggestions={suggestions(runs, name)}
              onChange={(value) => setQuery({ [name]: value }, "replace")}
            />
          ))}
        </div>
      )}
      {chips.length > 0 && (
        <div class="row wrap">
          {chips.map((name) => (
            <button
              key={name}
              type="button"
              class="chip"
              title="Remove this filter"
              onClick={() => setQuery({ [name]: null })}
            >
              <span class="clipped">
                {capitalised(name)}: <b>{filters[name]}</b>
              </span>
              <Icon name="close" />
            </button>
          ))}
        </div>
      )}
    </search>
  );
}
