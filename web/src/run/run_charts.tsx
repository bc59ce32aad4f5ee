import type { Chart, RunSeries } from "../api";
import type { TimeAxis } from "../charts/axis";
import { EventLanes } from "../charts/marks";
import { RunChart } from "../charts/run_chart";
import { ZoomBar } from "../charts/zoom_bar";
import type { Resource } from "../data/resource";
import { Prose } from "../ui/prose";
import { Problem, Skeleton } from "../ui/states";

const GROUPS: [Chart["group"], string][] = [
  ["application", "Application"],
  ["gpu", "GPU"],
  ["tpu", "TPU"],
  ["host", "Host"],
  ["site", "Site"],
];
/** The first row is drawn at once, so that the first scroll finds it ready. */
const EAGER_CHARTS = 3;

function Absent({ absent }: Pick<RunSeries, "absent">) {
  if (absent.length === 0) return null;
  const reasons = [...new Set(absent.map(({ why }) => why))];
  return (
    <>
      <h3 class="eyebrow group">Not measured</h3>
      <ul class="absent">
        {reasons.map((reason) => (
          <li key={reason}>
            <b>
              {absent
                .filter(({ why }) => why === reason)
                .map(({ title }) => title)
                .join(", ")}
            </b>
            <p class="muted">
              <Prose text={reason} sentence />
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}

function Groups({ series, axis }: { series: RunSeries; axis: TimeAxis }) {
  const groups = GROUPS.map(([group, title]) => ({
    title,
    charts: series.charts.filter((chart) => chart.group === group),
  })).filter(({ charts }) => charts.length > 0);
  return (
    <>
      {groups.map(({ title, charts }, position) => (
        <div key={title}>
          <h3 class="eyebrow group">{title}</h3>
          <div class="chart-grid">
            {charts.map((chart, index) => (
              <RunChart
                key={chart.metric + chart.scope}
                chart={chart}
                series={series}
                axis={axis}
                eager={position === 0 && index < EAGER_CHARTS}
              />
            ))}
          </div>
        </div>
      ))}
      <Absent absent={series.absent} />
    </>
  );
}

export function RunCharts({
  series,
  axis,
  started,
}: {
  series: Resource<RunSeries>;
  axis: TimeAxis;
  started: boolean;
}) {
  const { data } = series;
  const blank = data?.charts.length === 0 && axis.annotations.length === 0 && !axis.zoomed;
  const why = !started
    ? "The run has not started, so there is nothing to measure yet."
    : axis.zoomed
      ? "Nothing was sampled in this stretch."
      : "Nothing was sampled. `inquest run`, the agent or Prometheus records what a run uses.";
  return (
    <section id="charts">
      {blank ? <h2 class="zoom-bar">Charts</h2> : <ZoomBar title="Charts" axis={axis} busy={series.loading} />}
      <Problem title="Could not load the charts" request={series} />
      <EventLanes axis={axis} />
      {!data && series.loading && <Skeleton height={480} />}
      {data?.charts.length === 0 && (
        <p class="card padded muted">
          <Prose text={why} />
        </p>
      )}
      {data && <Groups series={data} axis={axis} />}
    </section>
  );
}
