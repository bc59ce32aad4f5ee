import { getJson } from "../data/http";
import { count, plural } from "../text/quantity";
import { capitalised } from "../text/words";
import { Icon } from "../ui/icon";
import { Pairs } from "../ui/pairs";
import { useLive, usePost } from "./requests";
import type { Policy } from "./types";

const MODES: Record<Policy["mode"], string> = {
  observe: "Only observes",
  propose: "Proposes, and waits for approval",
  act: "Acts by itself",
};

export const usePolicy = () => useLive("policy", (signal) => getJson<Policy>("policy", {}, signal));

function PauseSwitch({ policy }: { policy: Policy }) {
  const { send, busy, error } = usePost();
  if (!policy.may_pause) return null;
  return (
    <span class="row push">
      {error && (
        <span class="toned" data-tone="red" role="alert">
          {capitalised(error)}
        </span>
      )}
      <button type="button" disabled={busy} onClick={() => send(policy.paused ? "policy/unpause" : "policy/pause")}>
        <Icon name={policy.paused ? "playing" : "stopped"} />
        {policy.paused ? "Unpause" : "Pause all acting"}
      </button>
    </span>
  );
}

export function PausedBanner({ policy }: { policy: Policy | null }) {
  if (!policy?.paused) return null;
  return (
    <p class="problem" role="status" data-tone="amber">
      <Icon name="stopped" />
      <span>
        <strong>Paused by {policy.paused_by}.</strong> The server goes on diagnosing, but carries out no plan.
      </span>
    </p>
  );
}

export function PolicyCard({ policy }: { policy: Policy }) {
  const { limits, rule_count: rules } = policy;
  return (
    <section class="card padded row wrap" aria-label="Policy">
      <Pairs
        layout="across"
        pairs={[
          ["Policy", `${MODES[policy.mode]}${rules > 0 ? `, except by ${plural(rules, "rule")}` : ""}`],
          [
            "Retries",
            policy.retry ? `${count(limits.retries_per_run)} a run, ${count(limits.retries_per_hour)} an hour` : "Off",
          ],
          ["Holds out at most", `${limits.held_percent}% of a pool, ${count(limits.actions_per_hour)} an hour`],
        ]}
      />
      <PauseSwitch policy={policy} />
    </section>
  );
}
