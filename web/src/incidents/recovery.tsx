import { runPath } from "../shell/address";
import { plural } from "../text/quantity";
import { duration } from "../text/time";
import { words } from "../text/words";
import { Link } from "../ui/link";
import { Pairs } from "../ui/pairs";
import { Prose } from "../ui/prose";
import { OutcomeTag } from "./labels";
import type { Recovery } from "./types";

const CHECKS = ["placement", "resumption", "progress"] as const;
const MOST_NAMED = 4;

function few(names: string[], noun: string) {
  return names.length > MOST_NAMED ? (
    <span title={names.join("\n")}>{plural(names.length, noun)}</span>
  ) : (
    names.join(", ")
  );
}

export function RecoveryPart({ recovery, run }: { recovery: Recovery; run: string | null }) {
  const { follow_up: followUp, points_at: suspect, seconds_lost: lost } = recovery;
  return (
    <section class="verdict-part recovery stack" aria-label="Recovery">
      <div class="row wrap">
        <h3 class="eyebrow">Recovery</h3>
        <OutcomeTag outcome={recovery.outcome} />
        {!recovery.final && <span class="minor">Still being watched</span>}
      </div>
      <p>
        <Prose text={recovery.summary} sentence />
      </p>
      <ul class="checks">
        {CHECKS.map((name) => {
          const { passed, detail } = recovery.checks[name];
          return (
            <li key={name}>
              <span class="tag" data-tone={passed === null ? "grey" : passed ? "green" : "red"}>
                {passed === null ? "No result" : passed ? "Passed" : "Failed"}
              </span>
              <b>{words(name)}</b>
              <span>
                <Prose text={detail} sentence />
              </span>
            </li>
          );
        })}
      </ul>
      <Pairs
        layout="across"
        pairs={[
          ["Follow-up", run ? <Link to={runPath(run)}>{followUp ?? run}</Link> : followUp],
          ["Time lost", lost !== null && duration(lost)],
          ["Points at", suspect && `The ${suspect}`],
          ["Nodes", few(recovery.nodes, "node")],
          ["Devices", few(recovery.devices, "device")],
        ]}
      />
    </section>
  );
}
