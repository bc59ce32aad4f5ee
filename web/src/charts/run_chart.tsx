import { useMemo } from "preact/hooks";
import type { Chart, Member, RunSeries } from "../api";
import { devicePath, nodePath } from "../shell/address";
import { count, quantity } from "../text/quantity";
import { Link } from "../ui/link";
import type { TimeAxis } from "./axis";
import { ChartFrame, Headline } from "./chart_frame";
import { type Curve, OUTLIER_COLOUR, PALETTE, valueAt } from "./curve";
import { HeatCells } from "./heat_cells";
import { HEAT_PIXELS, HeatMap, linesOf } from "./heat_map";
import { type Drawing, LinePlot } from "./line_plot";
import { Marked } from "./marks";
import { Reading, TimeArea } from "./time_area";

interface Props {
  chart: Chart;
  series: RunSeries;
  axis: TimeAxis;
}

function drawingOf(chart: Chart, grid: RunSeries): Drawing {
  const overall = (label: string, values: Curve["values"]): Curve => ({ label, values, grid, colour: PALETTE[0] });
  const members = chart.members.flatMap(({ label, mean }, index): Curve[] => {
    const colour = index === chart.outlier ? OUTLIER_COLOUR : (PALETTE[index % PALETTE.length] ?? PALETTE[0]);
    return mean ? [{ label, values: mean, grid, colour }] : [];
  });
  const mean = overall("mean", chart.mean);
  return {
    metric: chart.metric,
    unit: chart.unit,
    limit: chart.limit,
    band: [overall("max", chart.max), overall("min", chart.min)],
    curves: chart.heat ? [mean, ...members] : members.length > 1 ? members : [mean],
  };
}

function OutlierLink({ member }: { member: Member }) {
  const path = member.device ? devicePath(member.device) : member.node && nodePath(member.node);
  return (
    <span class="outlier">
      <i class="swatch" />
      Outlier: {path ? <Link to={path}>{member.label}</Link> : member.label}
    </span>
  );
}

function Legend({ chart, drawing }: { chart: Chart; drawing: Drawing }) {
  const outlier = chart.members[chart.outlier ?? -1];
  const nodes = new Set(chart.members.map(({ node }) => node));
  const sharedPrefix = nodes.size === 1 ? `${chart.members[0]?.node} ` : null;
  return (
    <>
      {outlier && <OutlierLink member={outlier} />}
      {drawing.curves
        .filter(({ colour }) => colour !== OUTLIER_COLOUR)
        .map(({ label, colour }) => (
          <span key={label}>
            <i class="swatch stroke" style={{ background: colour }} />
            {sharedPrefix && label.startsWith(sharedPrefix) ? label.slice(sharedPrefix.length) : label}
            {chart.heat && ` of ${count(chart.members.length)}`}
          </span>
        ))}
      <span>
        <i class="swatch band" />
        min–max
      </span>
      {chart.limit !== null && (
        <span>
          <i class="swatch dashed" />
          limit {quantity(chart.limit, chart.unit)}
        </span>
      )}
    </>
  );
}

function Plots({ chart, series, axis, drawing }: Props & { drawing: Drawing }) {
  const cells = useMemo(() => chart.heat && new HeatCells(chart.heat, series), [chart]);
  const readout = (time: number, y: number) => {
    const cell = cells && y < HEAT_PIXELS ? cells.cellAt(time, y / HEAT_PIXELS, linesOf(cells)) : null;
    const at = (values: Curve["values"]) => quantity(valueAt(series, values, time), chart.unit, 4);
    return (
      <>
        {cell && cell.row !== chart.outlier && (
          <Reading
            label={chart.members[cell.row]?.label ?? ""}
            colour="currentColor"
            value={quantity(cell.value, chart.unit)}
          />
        )}
        {drawing.curves.map(({ label, colour, values }) => (
          <Reading key={label} label={label} colour={colour} value={at(values)} />
        ))}
        <Reading label="min–max" colour={`${PALETTE[0]}40`} value={`${at(chart.min)} – ${at(chart.max)}`} />
      </>
    );
  };
  return (
    <>
      <Marked axis={axis}>
        {cells && <HeatMap cells={cells} range={axis.range} unit={chart.unit} outlier={chart.outlier} />}
        <LinePlot drawing={drawing} axis={axis} />
      </Marked>
      <TimeArea axis={axis} readout={readout} />
    </>
  );
}

export function RunChart({ eager, ...props }: Props & { eager: boolean }) {
  const { chart, series, axis } = props;
  const drawing = useMemo(() => drawingOf(chart, series), [chart]);
  const mean = { label: "mean", colour: PALETTE[0], grid: series, values: chart.mean };
  return (
    <ChartFrame
      chart={chart}
      eager={eager}
      tall={chart.heat !== null}
      headline={<Headline chart={chart} curve={mean} axis={axis} />}
      legend={<Legend chart={chart} drawing={drawing} />}
    >
      <Plots {...props} drawing={drawing} />
    </ChartFrame>
  );
}
