import type { ComponentChildren } from "preact";
import { getJson } from "../data/http";
import { useResource } from "../data/resource";
import { PERIODS } from "../runs/run_list";
import { devicePath, nodePath, runPath, setQuery, useAddress } from "../shell/address";
import { usePage } from "../shell/page";
import { count, plural, quantity } from "../text/quantity";
import { ago, DAY, duration, now, rfc3339, seconds } from "../text/time";
import { words } from "../text/words";
import { Capped } from "../ui/capped";
import { Link } from "../ui/link";
import { Unloaded } from "../ui/states";
import { NodeMap } from "./node_map";
import { Suspects } from "./suspects";
import type { Fleet, Hours, Times } from "./types";

const USUAL_PERIOD = "7d";

const figure = (value: number | null): string => quantity(value, "");

function Figure({ label, value, note }: { label: string; value: string; note: string }) {
  return (
    <div class="card padded">
      <dt class="minor">{label}</dt>
      <dd class="figure">{value}</dd>
      <dd class="minor">{note}</dd>
    </div>
  );
}

function Time({ label, times }: { label: string; times: Times }) {
  const { median_seconds: median, p90_seconds: most } = times;
  if (median === null || most === null) return <Figure label={label} value="–" note="None measured" />;
  return <Figure label={label} value={duration(median)} note={`Median; 90% within ${duration(most)}`} />;
}

function Figures({ fleet }: { fleet: Fleet }) {
  const { totals, lost, idle } = fleet;
  const idleNow = idle.gpus_now === null ? "In runs that ended" : `${plural(idle.gpus_now, "GPU")} idle now`;
  return (
    <dl class="figures">
      <Figure label="GPU hours lost" value={figure(lost.gpu_hours)} note={`Of ${figure(totals.gpu_hours)} used`} />
      <Figure
        label="Failures per 1,000 node-days"
        value={figure(totals.failures_per_1000_node_days)}
        note={`${figure(totals.device_failures_per_1000_node_days)} point at hardware`}
      />
      <Time label="Time to detect" times={fleet.time_to_detect} />
      <Time label="Time to recover" times={fleet.time_to_recover} />
      <Figure
        label="Idle GPU hours"
        value={figure(idle.gpu_hours)}
        note={(idle.gpu_hours ?? idle.gpus_now) === null ? "None measured" : idleNow}
      />
    </dl>
  );
}

function Bars({
  title,
  rows,
  name = (text) => text,
}: {
  title: string;
  rows: Hours[];
  name?: (text: string) => ComponentChildren;
}) {
  const largest = rows[0]?.gpu_hours || 1;
  return (
    <section class="card" aria-label={title}>
      <div class="card-title">
        <h2>{title}</h2>
        <span class="minor push">GPU hours</span>
      </div>
      {rows.length === 0 && <p class="padded muted">None in this time.</p>}
      <Capped items={rows} cap={6} noun="rows" class="bars">
        {(row) => (
          <li
            key={row.name}
            title={plural(row.attempts, "attempt")}
            style={{ "--share": `${(100 * row.gpu_hours) / largest}%` }}
          >
            <span>{name(row.name)}</span>
            <span class="number">{figure(row.gpu_hours)}</span>
          </li>
        )}
      </Capped>
    </section>
  );
}

function Held({ fleet }: { fleet: Fleet }) {
  return (
    <section class="card" aria-label="Held out">
      <h2 class="card-title">Held out</h2>
      {fleet.held.length === 0 && <p class="padded muted">inquest holds nothing out.</p>}
      <Capped items={fleet.held} cap={6} noun="holds" class="rows">
        {({ node, device, reason, since }) => (
          <li key={`${node} ${device}`}>
            <Link to={nodePath(node)}>{node}</Link>
            {device && <Link to={devicePath(device)}>{device}</Link>}
            <span>{reason}</span>
            {since && <span class="minor push">{ago(seconds(since))}</span>}
          </li>
        )}
      </Capped>
    </section>
  );
}

function IdleNow({ runs }: { runs: Fleet["idle"]["runs"] }) {
  if (runs.length === 0) return null;
  return (
    <section class="card" aria-label="Idle now">
      <h2 class="card-title">Idle now</h2>
      <Capped items={runs} cap={6} noun="runs" class="rows">
        {(run) => (
          <li key={run.run}>
            <Link to={runPath(run.run)}>{run.label}</Link>
            <span class="minor">{run.team}</span>
            <span class="push">
              {count(run.idle_gpus)} of {plural(run.measured_gpus, "GPU")}
            </span>
          </li>
        )}
      </Capped>
    </section>
  );
}

export function FleetPage() {
  const asked = useAddress().searchParams.get("within") ?? "";
  const within = Object.hasOwn(PERIODS, asked) ? asked : USUAL_PERIOD;
  const request = useResource(within, (signal) =>
    getJson<Fleet>("fleet", { since: rfc3339(now() - (PERIODS[within]?.[1] ?? DAY)) }, signal),
  );
  usePage("Fleet", !request.loading);
  const fleet = request.data;
  if (!fleet) return <Unloaded what="fleet" request={request} />;
  return (
    <>
      <div class="row wrap page-title">
        <h1>Fleet</h1>
        <span class="muted">
          {plural(fleet.totals.attempts, "attempt")}, {count(fleet.totals.failures)} failed
        </span>
        <select
          class="push"
          aria-label="Period"
          value={within}
          onChange={(event) => setQuery({ within: event.currentTarget.value })}
        >
          {Object.entries(PERIODS).map(([key, [label]]) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
      </div>
      {fleet.gaps.map(({ what, why }) => (
        <p key={what} class="problem" data-tone="amber">
          Not seen. {what}: {why}
        </p>
      ))}
      <Figures fleet={fleet} />
      <NodeMap nodes={fleet.nodes} />
      <div class="columns">
        <Suspects fleet={fleet} />
        <Held fleet={fleet} />
      </div>
      <div class="losses">
        <Bars title="Lost by cause" rows={fleet.lost.by_cause} name={words} />
        <Bars title="Lost by team" rows={fleet.lost.by_team} />
        <Bars title="Lost by node" rows={fleet.lost.by_node} name={(node) => <Link to={nodePath(node)}>{node}</Link>} />
        <Bars title="Idle by team" rows={fleet.idle.by_team} />
      </div>
      <IdleNow runs={fleet.idle.runs} />
    </>
  );
}
