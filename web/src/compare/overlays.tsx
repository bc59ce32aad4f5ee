import { useMemo } from "preact/hooks";
import type { Chart, RunSeries } from "../api";
import type { TimeAxis } from "../charts/axis";
import { ChartFrame, Headline } from "../charts/chart_frame";
import { type Curve, valueAt } from "../charts/curve";
import { LinePlot } from "../charts/line_plot";
import { zoomIn } from "../charts/range";
import { Reading, TimeArea } from "../charts/time_area";
import { ZoomBar } from "../charts/zoom_bar";
import { Store } from "../data/store";
import { useAddress } from "../shell/address";
import { quantity } from "../text/quantity";

export const SIDE_COLOURS = { A: "#6366f1", B: "#e8730c" };

export interface Side {
  name: keyof typeof SIDE_COLOURS;
  label: string;
  series: RunSeries;
}

const identity = ({ metric, scope }: Chart) => `${metric} ${scope}`;

function Overlay({ chart, sides, axis }: { chart: Chart; sides: Side[]; axis: TimeAxis }) {
  const drawing = useMemo(() => {
    const curves = sides.map(
      ({ name, series }): Curve => ({
        label: name,
        colour: SIDE_COLOURS[name],
        grid: { ...series, from: 0 },
        values: series.charts.find((each) => identity(each) === identity(chart))?.mean ?? [],
      }),
    );
    return { metric: chart.metric, unit: chart.unit, limit: null, band: null, curves };
  }, [chart, sides]);
  const { curves } = drawing;
  const readout = (time: number) =>
    curves.map(({ label, colour, grid, values }) => (
      <Reading key={label} label={label} colour={colour} value={quantity(valueAt(grid, values, time), chart.unit, 4)} />
    ));
  const legend = sides.map(({ name, label }, index) => (
    <span key={name}>
      <i class="swatch stroke" style={{ background: SIDE_COLOURS[name] }} />
      {label}
      {curves[index]?.values.length === 0 && " (not measured)"}
    </span>
  ));
  const headline = curves.map((curve) => (
    <Headline key={curve.label} name={curve.label} chart={chart} curve={curve} axis={axis} />
  ));
  return (
    <ChartFrame chart={chart} eager={false} tall={false} headline={headline} legend={legend}>
      <LinePlot drawing={drawing} axis={axis} />
      <TimeArea axis={axis} readout={readout} />
    </ChartFrame>
  );
}

/** Both runs' means, by the time since each one's start. */
export function Overlays({ sides }: { sides: Side[] }) {
  const zoom = zoomIn(useAddress().searchParams);
  const cursor = useMemo(() => new Store<number | null>(null), []);
  const sampled = sides.map(({ series }) => series).filter(({ charts }) => charts.length > 0);
  if (sampled.length === 0) return <p class="card padded muted">Neither run has samples to draw.</p>;
  const whole = { from: 0, to: Math.max(...sampled.map(({ step, points }) => step * points)) };
  const axis: TimeAxis = {
    kind: "elapsed",
    range: zoom ?? whole,
    whole,
    zoomed: zoom !== null,
    cursor,
    annotations: [],
    pick: null,
  };
  const charts = new Map(sampled.flatMap((series) => series.charts).map((chart) => [identity(chart), chart]));
  return (
    <section id="charts">
      <ZoomBar title="Curves" axis={axis} busy={false} />
      <div class="chart-grid">
        {[...charts].map(([key, chart]) => (
          <Overlay key={key} chart={chart} sides={sides} axis={axis} />
        ))}
      </div>
    </section>
  );
}
