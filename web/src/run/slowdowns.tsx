import type { RunDetails } from "../api";
import { type Range, scaled, setZoom } from "../charts/range";
import type { Slowdown } from "../report";
import { change, count, numberRanges, quantity } from "../text/quantity";
import { seconds, stretch } from "../text/time";
import { words } from "../text/words";
import { Capped } from "../ui/capped";
import { Icon } from "../ui/icon";
import { Prose } from "../ui/prose";
import { DeviceLink, NodeLink } from "./references";

interface Props {
  details: RunDetails;
  whole: Range;
}

function SlowdownRow({ slowdown, details, whole }: Props & { slowdown: Slowdown }) {
  const { step_seconds_before: before, step_seconds_during: during, node, device, ranks } = slowdown;
  const range = slowdown.from && { from: seconds(slowdown.from), to: slowdown.to ? seconds(slowdown.to) : whole.to };
  const show = (shown: Range) => {
    // The steps on either side are what it is slower than.
    setZoom(scaled(shown, 1.6), whole);
    document.getElementById("charts")?.scrollIntoView();
  };
  return (
    <li>
      <div class="slowdown-size">
        <b>{before && during ? change(during / before - 1) : "Slower"}</b>
        {before && during && (
          <span class="minor">
            {quantity(before, "seconds")} → {quantity(during, "seconds")} a step
          </span>
        )}
      </div>
      <div class="slowdown-text">
        <h3>{slowdown.cause === "unknown" ? "Slower, with no cause in sight" : words(slowdown.cause)}</h3>
        <p>
          <Prose text={slowdown.summary} />
        </p>
        {slowdown.confirm && (
          <p class="muted">
            <b>To confirm:</b> <Prose text={slowdown.confirm} />
          </p>
        )}
        <p class="minor dotted">
          {range && <span>{stretch(range.from, range.to)}</span>}
          {slowdown.step !== null && <span>from step {count(slowdown.step)}</span>}
          {ranks.length > 0 && (
            <span>
              {ranks.length > 1 ? "ranks" : "rank"} {numberRanges(ranks)}
            </span>
          )}
          {node && <NodeLink node={node} />}
          {device && <DeviceLink details={details} node={node} device={device} />}
        </p>
      </div>
      {range && (
        <button type="button" onClick={() => show(range)}>
          <Icon name="search" />
          Show on the charts
        </button>
      )}
    </li>
  );
}

export function Slowdowns({ slowdowns, ...rest }: Props & { slowdowns: Slowdown[] }) {
  if (slowdowns.length === 0) return null;
  return (
    <section class="card verdict" data-tone="amber" aria-label="Slowdowns">
      <Capped items={slowdowns} cap={3} noun="slowdowns" class="slowdowns">
        {(slowdown, index) => <SlowdownRow key={index} slowdown={slowdown} {...rest} />}
      </Capped>
    </section>
  );
}
