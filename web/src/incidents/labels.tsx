import { words } from "../text/words";
import type { Tone } from "../ui/badges";
import type { Incident, IncidentState, Recovery, StepResult } from "./types";

export const STATE_TONES: Record<IncidentState, Tone> = {
  open: "blue",
  observed: "grey",
  proposed: "amber",
  waiting: "blue",
  acting: "blue",
  done: "green",
  refused: "red",
  rejected: "grey",
  failed: "red",
  closed: "grey",
};

const RESULT_TONES: Record<StepResult, Tone> = {
  planned: "grey",
  observed: "grey",
  started: "blue",
  done: "green",
  unneeded: "grey",
  refused: "red",
  failed: "red",
  waiting: "amber",
};

const OUTCOMES: Record<Recovery["outcome"], [Tone, string]> = {
  recovered: ["green", "Recovered"],
  failed_same_way: ["red", "Failed the same way"],
  failed_otherwise: ["amber", "Failed otherwise"],
  unverified: ["grey", "Unverified"],
};

export function StateTag({ state }: Pick<Incident, "state">) {
  return (
    <span class="tag" data-tone={STATE_TONES[state]}>
      {words(state)}
    </span>
  );
}

export function ResultTag({ result }: { result: StepResult }) {
  return (
    <span class="tag" data-tone={RESULT_TONES[result]}>
      {words(result)}
    </span>
  );
}

export function OutcomeTag({ outcome }: Pick<Recovery, "outcome">) {
  const [tone, text] = OUTCOMES[outcome];
  return (
    <span class="tag" data-tone={tone}>
      {text}
    </span>
  );
}

/** What a step or an entry is about: "GPU-6bac… on gpu-004". */
export function placeOf({ subject, node }: { subject: string | null; node: string | null }): string {
  return subject && node && subject !== `node/${node}` ? `${subject} on ${node}` : (subject ?? node ?? "");
}
