import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Chart } from "../api";
import { useStore } from "../data/store";
import { quantity, unitWord } from "../text/quantity";
import type { TimeAxis } from "./axis";
import { type Curve, meanIn, samplesIn, valueAt } from "./curve";
import { useNearViewport } from "./visibility";

const SCOPES: Record<Chart["scope"], [name: string, meaning: string]> = {
  run: ["this run", "Measures only the run's own processes"],
  device: ["whole device", "Measures the whole device, with any other process on it"],
  host: ["whole host", "Measures the whole host, with any other work on it"],
  site: ["whole site", "A series that the site shares"],
};

/** Metrics of progress, whose mean says nothing. */
const PROGRESS = /^(loss$|step$|app\.)/;

/** The value at the cursor, or else one figure for what is shown. */
export function Headline({ chart, curve, axis, name }: { chart: Chart; curve: Curve; axis: TimeAxis; name?: string }) {
  const time = useStore(axis.cursor);
  const { grid, values } = curve;
  const latest = PROGRESS.test(chart.metric);
  const overall = () => (latest ? samplesIn(grid, values, axis.range).at(-1) : meanIn(grid, values, axis.range));
  return (
    <span class="headline">
      {name ? (
        <small style={{ color: curve.colour }}>{name}</small>
      ) : (
        time === null && <small>{latest ? "last" : "mean"}</small>
      )}
      {quantity(time === null ? overall() : valueAt(grid, values, time), chart.unit)}
    </span>
  );
}

interface Props {
  chart: Chart;
  /** Draws it even while it is off screen. */
  eager: boolean;
  tall: boolean;
  headline: ComponentChildren;
  legend: ComponentChildren;
  children: ComponentChildren;
}

export function ChartFrame({ chart, eager, tall, headline, legend, children }: Props) {
  const frame = useRef<HTMLElement>(null);
  const shown = useNearViewport(frame) || eager;
  const [scope, meaning] = SCOPES[chart.scope] ?? [chart.scope, ""];
  const unit = unitWord(chart.unit);
  return (
    <figure ref={frame} class="card chart" data-metric={chart.metric}>
      <figcaption>
        <h4>{chart.title}</h4>
        <span class="scope" title={meaning}>
          {unit && !chart.title.toLowerCase().includes(unit.split(/\W/)[0] ?? unit) && `${unit} · `}
          {scope}
        </span>
        <span class="push row">{headline}</span>
      </figcaption>
      <div class={`plot-box ${tall ? "tall" : "short"}`}>{shown && children}</div>
      <p class="legend">{legend}</p>
    </figure>
  );
}
