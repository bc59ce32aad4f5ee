import type { RunDetails, RunRow } from "../api";
import type { Report } from "../report";
import { runSeconds } from "../runs/run_list";
import { comparePath, runsPath } from "../shell/address";
import { count, plural, quantity } from "../text/quantity";
import { duration, moment, now, seconds } from "../text/time";
import { capitalised } from "../text/words";
import { StateBadge } from "../ui/badges";
import { Icon } from "../ui/icon";
import { Link } from "../ui/link";
import { Pairs } from "../ui/pairs";

const SECTIONS = ["charts", "logs", "details"];

export function RunHeader({
  run,
  report,
  bundleUrl,
  links = [],
}: {
  run: RunRow;
  report: Report | null;
  bundleUrl: string | null;
  links: RunDetails["links"];
}) {
  const span = runSeconds(run);
  const step = run.last_step ?? report?.run.last_step;
  const { last_loss: loss, step_seconds: stepSeconds } = report?.run ?? {};
  const place = [run.cluster, run.namespace].filter(Boolean).join(" / ");
  return (
    <header class="run-header">
      <div class="row wrap page-title">
        <h1>{run.label}</h1>
        <StateBadge state={run.state} />
        <nav class="row wrap push" aria-label="This run">
          {SECTIONS.map((id) => (
            <button key={id} type="button" class="quiet" onClick={() => document.getElementById(id)?.scrollIntoView()}>
              {capitalised(id)}
            </button>
          ))}
          {links.map(({ name, url }) => (
            <a key={name} href={url} target="_blank" rel="noreferrer" class="button">
              {name} ↗
            </a>
          ))}
          {bundleUrl && (
            <>
              <Link to={comparePath(run.id, null)} class="button">
                <Icon name="compare" />
                Compare
              </Link>
              <a href={bundleUrl} download class="button" title="All the evidence, as one file for inquest diagnose">
                <Icon name="download" />
                Bundle
              </a>
            </>
          )}
        </nav>
      </div>
      <Pairs
        layout="across"
        pairs={[
          ["Project", run.project && <Link to={runsPath({ project: run.project })}>{run.project}</Link>],
          ["User", run.user && <Link to={runsPath({ user: run.user })}>{run.user}</Link>],
          [
            `${capitalised(run.scheduler)} ${run.kind}`,
            run.scheduler !== "none" && (place ? `${run.name} on ${place}` : run.name),
          ],
          ["Started", run.start && moment(seconds(run.start))],
          ["Submitted", run.state === "pending" && moment(seconds(run.created))],
          ["Waiting for", run.state === "pending" && bundleUrl && duration(now() - seconds(run.created))],
          ["Duration", span !== null && duration(span)],
          ["Devices", run.device_count > 0 && `${count(run.device_count)} on ${plural(run.node_count, "node")}`],
          ["Step", step != null && count(step)],
          ["Step time", stepSeconds != null && quantity(stepSeconds, "seconds")],
          ["Loss", loss != null && quantity(loss, "", 4)],
        ]}
      />
    </header>
  );
}
