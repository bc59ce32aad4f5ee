import { useRef, useState } from "preact/hooks";
import type { RunRow } from "../api";
import type { Verdict } from "../report";
import { comparePath, navigate, runPath, runsPath } from "../shell/address";
import { useKeys } from "../shell/keys";
import { count, plural } from "../text/quantity";
import { plainText } from "../text/terminal";
import { ago, duration, moment, seconds } from "../text/time";
import { capitalised, deviceName } from "../text/words";
import { DomainTag, StateBadge } from "../ui/badges";
import { Icon } from "../ui/icon";
import { Link } from "../ui/link";
import { type LiveRunList, runSeconds } from "./run_list";

/** What the row's other cells and the title do not already say. */
function whereabouts({ confidence, node, device, rank, exception }: Verdict): string {
  const place = [node, device && deviceName(device)].filter(Boolean).join(" ");
  const error = exception && plainText(`${exception.type}: ${exception.message}`);
  return [capitalised(confidence), place, rank !== null && `rank ${rank}`, error].filter(Boolean).join(" · ");
}

function Glance({ run }: { run: RunRow }) {
  const { verdict } = run;
  const failure = verdict && verdict.domain !== "none" ? verdict : null;
  const slowdowns = run.slowdowns > 0 && (
    <span class="tag" data-tone="amber">
      <Icon name="slow" />
      {plural(run.slowdowns, "slowdown")}
    </span>
  );
  if (!failure) return slowdowns || <span class="muted">{verdict ? "Nothing failed" : "–"}</span>;
  return (
    <>
      <p class="row">
        <DomainTag domain={failure.domain} />
        <span class="clipped">{failure.title}</span>
        {slowdowns}
      </p>
      <p class="minor clipped">{whereabouts(failure)}</p>
    </>
  );
}

function Row({ run, picked, onPick }: { run: RunRow; picked: boolean; onPick: () => void }) {
  const span = runSeconds(run);
  const began = seconds(run.start ?? run.created);
  return (
    <tr data-run={run.id} class={picked ? "picked" : undefined}>
      <td class="pick">
        <input type="checkbox" aria-label={`Compare ${run.label}`} checked={picked} onChange={onPick} />
      </td>
      <td class="name">
        <Link to={runPath(run.id)} class="run-link clipped" title={run.label}>
          {run.label}
        </Link>
        <p class="minor clipped">
          {run.project && <Link to={runsPath({ project: run.project })}>{run.project}</Link>}
          {run.user && <Link to={runsPath({ user: run.user })}>{run.user}</Link>}
          {run.scheduler !== "none" && <span>{run.name === run.label ? run.kind : `${run.kind} ${run.name}`}</span>}
        </p>
      </td>
      <td class="status">
        <StateBadge state={run.state} />
      </td>
      <td class="glance">
        <Glance run={run} />
      </td>
      <td class="number optional">
        {run.device_count ? count(run.device_count) : "–"}
        {run.node_count > 1 && <p class="minor">{plural(run.node_count, "node")}</p>}
      </td>
      <td class="number optional">{run.last_step === null ? "–" : count(run.last_step)}</td>
      <td class="number lasted">{span === null ? "–" : duration(span)}</td>
      <td class="number began" title={`${moment(began)} UTC`}>
        {ago(began)}
      </td>
    </tr>
  );
}

export function RunTable({ list }: { list: LiveRunList }) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [picked, setPicked] = useState<RunRow[]>([]);
  const runs = list.data?.runs ?? [];
  const [a, b] = picked;

  const isPicked = (run: RunRow) => picked.some(({ id }) => id === run.id);
  const pick = (run?: RunRow) => {
    if (run) setPicked(isPicked(run) ? picked.filter(({ id }) => id !== run.id) : [...picked.slice(-1), run]);
  };
  const rows = () => [...(body.current?.rows ?? [])];
  const focused = () => rows().findIndex((row) => row.contains(document.activeElement));
  const move = (by: number) => rows()[Math.max(0, focused() + by)]?.querySelector<HTMLElement>(".run-link")?.focus();
  const compare = () => a && b && navigate(comparePath(a.id, b.id));
  useKeys({ j: () => move(1), k: () => move(-1), x: () => pick(runs[focused()]), c: compare });

  return (
    <div class="card" aria-busy={list.loading}>
      <table class="runs">
        <thead>
          <tr>
            <th class="pick" aria-label="Compare" />
            <th class="name">Run</th>
            <th class="status">State</th>
            <th>Verdict</th>
            <th class="number optional">Devices</th>
            <th class="number optional">Step</th>
            <th class="number lasted">Duration</th>
            <th class="number">Started</th>
          </tr>
        </thead>
        <tbody ref={body}>
          {runs.map((run) => (
            <Row key={run.id} run={run} picked={isPicked(run)} onPick={() => pick(run)} />
          ))}
        </tbody>
      </table>
      {list.data?.next && (
        <button type="button" class="more" disabled={list.loading} onClick={list.loadMore}>
          Load more
        </button>
      )}
      {a && (
        <div class="compare-bar">
          <span class="clipped">
            <b>{a.label}</b> and {b ? <b>{b.label}</b> : "one more run"}
          </span>
          <button type="button" class="primary" disabled={!b} onClick={compare}>
            <Icon name="compare" />
            Compare
          </button>
          <button type="button" class="quiet" aria-label="Clear the choice" onClick={() => setPicked([])}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
