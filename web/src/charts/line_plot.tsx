import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { useStore } from "../data/store";
import { theme } from "../shell/theme";
import { quantity } from "../text/quantity";
import { GUTTER, type TimeAxis, ticks } from "./axis";
import { bridged, type Curve, OUTLIER_COLOUR, samplesIn, timesOf } from "./curve";
import { type Measured, valueScale } from "./value_scale";
import { useSize } from "./visibility";

export interface Drawing extends Measured {
  curves: Curve[];
  band: [max: Curve, min: Curve] | null;
}

/** uPlot's join mode that keeps a hole open across the times that only another curve has. */
const WIDEN_HOLES = 2;

/** The samples that no line reaches, which would otherwise not show. */
function loneSamples(plot: uPlot, series: number): number[] {
  const values = plot.data[series] ?? [];
  const drawn = [...values.keys()].filter((index) => values[index] !== undefined);
  const isSample = (position: number) => values[drawn[position] ?? -1] != null;
  return drawn.filter((_, position) => isSample(position) && !isSample(position - 1) && !isSample(position + 1));
}

function drawLimit(plot: uPlot, limit: number, colour: string): void {
  const { ctx, bbox } = plot;
  const y = Math.round(plot.valToPos(limit, "y", true));
  if (y < bbox.top || y > bbox.top + bbox.height) return;
  ctx.save();
  ctx.strokeStyle = colour;
  ctx.lineWidth = devicePixelRatio;
  ctx.setLineDash([5 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.beginPath();
  ctx.moveTo(bbox.left, y + 0.5);
  ctx.lineTo(bbox.left + bbox.width, y + 0.5);
  ctx.stroke();
  ctx.restore();
}

function draw(target: HTMLElement, width: number, height: number, drawing: Drawing, axis: TimeAxis): uPlot {
  const { unit, limit, band } = drawing;
  // The outlier goes on top.
  const curves = [...drawing.curves].sort(
    (a, b) => Number(a.colour === OUTLIER_COLOUR) - Number(b.colour === OUTLIER_COLOUR),
  );
  const all = [...(band ?? []), ...curves];
  const scale = valueScale(
    all.flatMap(({ grid, values }) => samplesIn(grid, values, axis.range)),
    drawing,
  );
  const times = ticks(axis, width - GUTTER.left - GUTTER.right);
  const style = getComputedStyle(target);
  const ink = style.getPropertyValue("--muted");
  const common = { stroke: ink, font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const options: uPlot.Options = {
    width,
    height,
    padding: [6, GUTTER.right, 0, 0],
    legend: { show: false },
    // TimeArea does this for plots, heat maps and the event lanes alike.
    cursor: { show: false },
    scales: {
      x: { time: false, range: [axis.range.from, axis.range.to] },
      y: { range: [scale.low, scale.high] },
    },
    axes: [
      {
        ...common,
        size: 22,
        grid: { show: false },
        splits: () => times.map(({ time }) => time),
        values: () => times.map(({ label }) => label),
      },
      {
        ...common,
        size: GUTTER.left,
        gap: 6,
        grid: { stroke: style.getPropertyValue("--grid"), width: 1 },
        splits: () => scale.ticks,
        values: () => scale.ticks.map((value) => quantity(value, unit, 4)),
      },
    ],
    series: [
      {},
      ...(band ?? []).map(() => ({ stroke: "transparent", points: { show: false } })),
      ...curves.map(({ colour }) => ({
        stroke: colour,
        width: curves.length > 2 ? 1.1 : 1.5,
        points: { show: false, filter: loneSamples, size: 4, fill: colour },
      })),
    ],
    bands: band ? [{ series: [1, 2], fill: `${band[0].colour}30` }] : [],
    hooks: { draw: limit === null ? [] : [(plot) => drawLimit(plot, limit, ink)] },
  };
  const tables = all.map(({ grid, values }): uPlot.AlignedData => [timesOf(grid, values), bridged(grid, values)]);
  return new uPlot(
    options,
    uPlot.join(
      tables,
      tables.map(() => [0, WIDEN_HOLES]),
    ),
    target,
  );
}

export function LinePlot({ drawing, axis }: { drawing: Drawing; axis: TimeAxis }) {
  const target = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(target);
  const shownTheme = useStore(theme);
  useLayoutEffect(() => {
    if (!target.current || width === 0) return;
    const plot = draw(target.current, width, height, drawing, axis);
    return () => plot.destroy();
  }, [drawing, axis.range.from, axis.range.to, width, height, shownTheme]);
  return <div ref={target} class="line-plot" />;
}
