import type { Domain, RunState } from "../report";
import { capitalised } from "../text/words";
import { Icon, type IconName } from "./icon";

export type Tone = "red" | "amber" | "green" | "blue" | "violet" | "teal" | "grey";

export const DOMAIN_TONES: Record<Domain, Tone> = {
  hardware: "red",
  platform: "teal",
  scheduling: "blue",
  application: "violet",
  undetermined: "grey",
  none: "green",
};

const STATES: Record<RunState, [Tone, IconName]> = {
  pending: ["amber", "waiting"],
  running: ["blue", "playing"],
  failed: ["red", "failed"],
  cancelled: ["grey", "stopped"],
  succeeded: ["green", "passed"],
  unknown: ["grey", "unknown"],
};

export function StateBadge({ state }: { state: RunState }) {
  const [tone, icon] = STATES[state] ?? STATES.unknown;
  return (
    <span class="state" data-tone={tone}>
      <Icon name={icon} />
      {capitalised(state)}
    </span>
  );
}

export function DomainTag({ domain }: { domain: Domain }) {
  return (
    <span class="tag" data-tone={DOMAIN_TONES[domain]}>
      {domain === "none" ? "No failure" : capitalised(domain)}
    </span>
  );
}
