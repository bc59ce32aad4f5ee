import { nodePath } from "../shell/address";
import { count } from "../text/quantity";
import type { Tone } from "../ui/badges";
import { Link } from "../ui/link";
import type { Health, MappedNode } from "./types";

const HEALTH: Record<Health, [Tone, label: string]> = {
  healthy: ["green", "Healthy"],
  unknown: ["grey", "Not checked"],
  warning: ["amber", "Warning"],
  suspect: ["violet", "Suspect"],
  out: ["teal", "Out of service"],
  fault: ["red", "Fault"],
  held: ["blue", "Held out"],
};
const MOST_NAMED = 160;

export function NodeMap({ nodes }: { nodes: MappedNode[] }) {
  const legend = Object.entries(HEALTH)
    .map(([health, [tone, label]]) => ({ tone, label, size: nodes.filter((node) => node.health === health).length }))
    .filter(({ size }) => size > 0);
  return (
    <section class="card" aria-label="Nodes">
      <div class="card-title">
        <h2>Nodes</h2>
        <span class="row wrap push">
          {legend.map(({ tone, label, size }) => (
            <span key={label} class="tag" data-tone={tone}>
              {label} {count(size)}
            </span>
          ))}
        </span>
      </div>
      {nodes.length === 0 && <p class="padded muted">No scheduler, agent or run has named a node yet.</p>}
      <ul class={nodes.length > MOST_NAMED ? "node-map dense" : "node-map"}>
        {nodes.map(({ node, health, why, devices }) => (
          <li key={node} data-tone={HEALTH[health][0]} data-health={health}>
            <Link to={nodePath(node)} title={`${node}: ${HEALTH[health][1]}${why ? `. ${why}` : ""}`}>
              <span class="node-name">{node}</span>
              <span class="cells">
                {devices.map((each) => (
                  <i key={each.device} data-tone={HEALTH[each.health][0]} data-health={each.health} />
                ))}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
