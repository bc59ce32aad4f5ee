import type { Comparison, RunList, RunRow } from "../api";
import { getJson } from "../data/http";
import { useResource } from "../data/resource";
import { servedRun } from "../data/run_source";
import { runPath, setQuery } from "../shell/address";
import { usePage } from "../shell/page";
import { moment, seconds } from "../text/time";
import { Icon } from "../ui/icon";
import { Link } from "../ui/link";
import { Empty, Problem, Unloaded } from "../ui/states";
import { Findings, SideMark } from "./findings";
import { Overlays, type Side } from "./overlays";

const RECENT_RUNS = 100;

function Picker({ name, id, runs }: { name: Side["name"]; id: string | null; runs: RunRow[] }) {
  return (
    <div class="row picker">
      <SideMark name={name} />
      <select
        aria-label={`Run ${name}`}
        value={id ?? ""}
        onChange={(event) => setQuery({ [name.toLowerCase()]: event.currentTarget.value, from: null, to: null })}
      >
        <option value="">Choose a run</option>
        {id && !runs.some((run) => run.id === id) && <option value={id}>{id}</option>}
        {runs.map((run) => (
          <option key={run.id} value={run.id}>
            {run.label} · {moment(seconds(run.start ?? run.created))}
          </option>
        ))}
      </select>
      {id && (
        <Link to={runPath(id)} class="button">
          Open
        </Link>
      )}
    </div>
  );
}

function Compared({ a, b }: { a: string; b: string }) {
  const comparison = useResource("comparison", (signal) => getJson<Comparison>("comparison", { a, b }, signal));
  const series = useResource("series", (signal) =>
    Promise.all([servedRun(a).series(null, signal), servedRun(b).series(null, signal)]),
  );
  const { data } = comparison;
  usePage(data ? `${data.a.label} and ${data.b.label}` : "Compare", !comparison.loading && !series.loading);
  if (!data) return <Unloaded what={comparison.error?.status === 404 ? "run" : "comparison"} request={comparison} />;
  return (
    <>
      <Findings comparison={data} />
      <Problem title="Could not load the curves" request={series} />
      {series.data && (
        <Overlays
          sides={[
            { name: "A", label: data.a.label, series: series.data[0] },
            { name: "B", label: data.b.label, series: series.data[1] },
          ]}
        />
      )}
    </>
  );
}

function Unchosen() {
  usePage("Compare", true);
  return (
    <Empty icon="compare" title="Choose two runs">
      <p>
        Pick them above, or tick two in <Link to="/">the list</Link>. You will see whether they are comparable, then
        which is faster and what each used.
      </p>
    </Empty>
  );
}

export function ComparePage({ a, b }: { a: string | null; b: string | null }) {
  const recent = useResource("runs", (signal) => getJson<RunList>("runs", { limit: RECENT_RUNS }, signal));
  const runs = recent.data?.runs ?? [];
  return (
    <>
      <div class="row page-title">
        <h1>Compare</h1>
        <button type="button" class="push" disabled={!a && !b} onClick={() => setQuery({ a: b, b: a })}>
          <Icon name="compare" />
          Swap
        </button>
      </div>
      <div class="columns">
        <Picker name="A" id={a} runs={runs} />
        <Picker name="B" id={b} runs={runs} />
      </div>
      {a && b ? <Compared key={`${a} ${b}`} a={a} b={b} /> : <Unchosen />}
    </>
  );
}
