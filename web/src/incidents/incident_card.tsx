import { incidentPath, nodePath, runPath } from "../shell/address";
import { moment, seconds } from "../text/time";
import { words } from "../text/words";
import { DomainTag } from "../ui/badges";
import { Link } from "../ui/link";
import { Pairs } from "../ui/pairs";
import { Prose } from "../ui/prose";
import { Decision } from "./decision";
import { STATE_TONES, StateTag } from "./labels";
import { PlanParts } from "./plan";
import { RecoveryPart } from "./recovery";
import type { Incident } from "./types";

function Facts({ incident }: { incident: Incident }) {
  const { run, node, follow_up_run: next, plan } = incident;
  return (
    <Pairs
      layout="across"
      pairs={[
        ["Target", incident.target],
        ["Evidence", run && <Link to={runPath(run)}>Open the run</Link>],
        ["Node", node && <Link to={nodePath(node)}>{node}</Link>],
        ["Device", incident.device],
        ["Namespace", incident.namespace],
        ["Partition", incident.partition],
        ["User", incident.user],
        [incident.state === "rejected" ? "Rejected by" : "Approved by", incident.approver],
        [
          "Follow-up",
          !incident.recovery && (next ? <Link to={runPath(next)}>{plan.follow_up ?? next}</Link> : plan.follow_up),
        ],
      ]}
    />
  );
}

export function IncidentCard({ incident, linked }: { incident: Incident; linked?: boolean }) {
  const { id, state, title, why, plan, recovery } = incident;
  return (
    <article class="card verdict incident" data-tone={STATE_TONES[state]} data-incident={id}>
      <div class="answer">
        <p class="row wrap">
          <StateTag state={state} />
          <span class="tag">{words(incident.kind)}</span>
          {incident.domain !== "none" && <DomainTag domain={incident.domain} />}
          <time class="minor">{moment(seconds(incident.opened))}</time>
        </p>
        <h2>{linked ? <Link to={incidentPath(id)}>{title}</Link> : title}</h2>
        {plan.summary && (
          <p class="summary">
            <Prose text={plan.summary} sentence />
          </p>
        )}
        {[...new Set([plan.refusal, why])].map(
          (reason) =>
            reason &&
            reason !== plan.summary && (
              <p key={reason} class="muted">
                <Prose text={reason} sentence />
              </p>
            ),
        )}
        <Facts incident={incident} />
      </div>
      <PlanParts plan={plan} />
      {state === "proposed" && <Decision incident={incident} />}
      {recovery && <RecoveryPart recovery={recovery} run={incident.follow_up_run} />}
    </article>
  );
}
