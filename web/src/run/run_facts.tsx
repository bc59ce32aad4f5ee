import type { Mark, RunDetails } from "../api";
import type { Report } from "../report";
import { runsPath } from "../shell/address";
import { moment, seconds } from "../text/time";
import { capitalised, shellLine } from "../text/words";
import { Capped } from "../ui/capped";
import { Command } from "../ui/command";
import { Link } from "../ui/link";
import { Pairs } from "../ui/pairs";
import { Allocation } from "./allocation";

function StateChanges({ marks }: { marks: Mark[] }) {
  const changes = marks
    .filter(({ kind }) => kind !== "phase" && kind !== "checkpoint")
    .sort((a, b) => seconds(a.time) - seconds(b.time));
  return (
    <div class="card">
      <h3 class="card-title">State changes</h3>
      {changes.length === 0 && <p class="padded muted">None was recorded.</p>}
      <Capped items={changes} cap={8} noun="changes" class="rows changes">
        {({ kind, time, text }, index) => (
          <li key={index} data-mark={kind}>
            <i class="swatch" />
            <span>{capitalised(text)}</span>
            <time class="minor push">{moment(seconds(time))}</time>
          </li>
        )}
      </Capped>
    </div>
  );
}

function Settings({ title, values }: { title: string; values: Record<string, string> }) {
  if (Object.keys(values).length === 0) return null;
  return (
    <div class="card settings">
      <h3 class="card-title">{title}</h3>
      <Pairs layout="down" pairs={Object.entries(values).map(([name, value]) => [name, value || '""'])} />
    </div>
  );
}

function Submitted({ details: { run, facts, spec } }: { details: RunDetails }) {
  return (
    <div class="card submitted">
      <h3 class="card-title">Submitted</h3>
      {facts.command.length > 0 && <Command text={shellLine(facts.command)} />}
      <Pairs
        layout="down"
        pairs={[
          ["Run", run.id],
          [
            "Recipe",
            run.recipe && (
              <Link to={runsPath({ recipe: run.recipe })} title="Runs of the same recipe">
                {run.recipe}
              </Link>
            ),
          ],
          ["Image", facts.image],
          ["Code revision", facts.revision],
          ["Directory", facts.directory],
          ["Driver", facts.driver_version],
        ]}
      />
      {spec && (
        <details open>
          <summary class="eyebrow">Spec</summary>
          <Command text={spec} />
        </details>
      )}
    </div>
  );
}

export function RunFacts({ details, report }: { details: RunDetails; report: Report | null }) {
  return (
    <section id="details">
      <h2 class="section-title">Details</h2>
      <div class="columns">
        <div class="stack">
          <StateChanges marks={details.marks} />
          <Allocation details={details} report={report} />
        </div>
        <div class="stack">
          <Submitted details={details} />
          <Settings title="Parameters" values={details.facts.params} />
          <Settings title="Environment" values={details.facts.environment} />
        </div>
      </div>
    </section>
  );
}
