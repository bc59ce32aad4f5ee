import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { RunRow, RunSeries } from "../api";
import { annotationsOf } from "../charts/annotations";
import type { TimeAxis } from "../charts/axis";
import { type Range, zoomIn } from "../charts/range";
import { useResource } from "../data/resource";
import { isSearch, type RunSource } from "../data/run_source";
import { savedPage } from "../data/saved_page";
import { Store } from "../data/store";
import { RunIncidents, useRunIncidents } from "../incidents/related";
import { jumpToLog, logQueryIn } from "../logs/log_address";
import { LogPanel } from "../logs/log_panel";
import { isActive } from "../runs/run_list";
import { useAddress } from "../shell/address";
import { usePage } from "../shell/page";
import { MINUTE, now, seconds } from "../text/time";
import { Problem, Skeleton, Unloaded } from "../ui/states";
import { Notes } from "./notes";
import { RunCharts } from "./run_charts";
import { RunFacts } from "./run_facts";
import { RunHeader } from "./run_header";
import { Slowdowns } from "./slowdowns";
import { VerdictCard } from "./verdict_card";

/** A run that has just ended may still get evidence, and with it another verdict. */
const LATE_EVIDENCE_SECONDS = 5 * MINUTE;
const PATIENCE_MILLISECONDS = 1000;

function useElapsed(milliseconds: number): boolean {
  const [elapsed, setElapsed] = useState(false);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setElapsed(true), milliseconds);
    return () => clearTimeout(timer);
  }, []);
  return elapsed;
}

/** The extent of the unzoomed series where that is known, else the run's own times. */
function wholeOf(run: RunRow, series: RunSeries | null, live: boolean): Range {
  const from = seconds(run.start ?? run.created);
  const own = { from, to: Math.max(from + 1, run.end ? seconds(run.end) : now()) };
  if (!series?.charts.length) return own;
  const to = series.from + series.step * series.points;
  return { from: series.from, to: live ? Math.max(to, own.to) : to };
}

function useRun(source: RunSource, zoom: Range | null) {
  const details = useResource(
    "details",
    source.details,
    (data) =>
      !savedPage &&
      !!data &&
      (isActive(data.run) || (!!data.run.end && now() - seconds(data.run.end) < LATE_EVIDENCE_SECONDS)),
  );
  const run = details.data?.run;
  const live = !savedPage && !!run && isActive(run);
  const report = useResource(
    "report",
    source.report,
    (data) =>
      live || (!savedPage && !!run && (!data?.verdict.final || data.verdict.revision < (run.verdict?.revision ?? 0))),
  );
  const unzoomed = useRef<RunSeries | null>(savedPage?.series ?? null);
  const series = useResource(
    JSON.stringify(zoom),
    async (signal) => {
      const loaded = await source.series(zoom, signal);
      if (!zoom) unzoomed.current = loaded;
      return loaded;
    },
    () => live && (!zoom || zoom.to > now() - MINUTE),
  );
  return { details, report, series, live, whole: run ? wholeOf(run, unzoomed.current, live && !!zoom) : null };
}

export function RunPage({ source }: { source: RunSource }) {
  const query = useAddress().searchParams;
  const zoom = zoomIn(query);
  const logQuery = logQueryIn(query);
  const { details, report, series, live, whole } = useRun(source, zoom);
  const incidents = useRunIncidents(savedPage ? null : (details.data?.run.id ?? null));
  const cursor = useMemo(() => new Store<number | null>(null), []);
  const annotations = useMemo(
    () => annotationsOf(details.data?.marks ?? [], report.data, whole?.to ?? 0),
    [details.data, report.data, whole?.to],
  );
  const loaded =
    !details.loading &&
    !report.loading &&
    (!series.loading || series.data !== null) &&
    (!incidents.loading || incidents.data !== null);
  const { painted } = usePage(details.data?.run.label ?? "Run", loaded);
  const wantsLog = Boolean(logQuery.line || logQuery.time) || isSearch(logQuery);
  // What lies below the charts waits for their paint, unless it is asked for or they are slow to come.
  const overdue = useElapsed(PATIENCE_MILLISECONDS);
  const showsRest = painted || overdue || wantsLog;
  useLayoutEffect(() => {
    // A shared link to a line opens there, once nothing above can move it.
    if (loaded && wantsLog) document.getElementById("logs")?.scrollIntoView();
  }, [loaded]);

  if (!details.data || !whole) return <Unloaded what="run" request={details} />;
  const { run, logs } = details.data;
  const causes = report.data?.timeline.filter(({ role }) => role === "cause") ?? [];
  // The output that the reader has open, else the one that holds the cause.
  const output = [logQuery, ...causes].find(({ source }) =>
    logs.some((log) => log.is_output && log.source === source),
  )?.source;
  if (!isSearch(logQuery)) logQuery.source ??= output ?? null;
  const axis: TimeAxis = {
    kind: "clock",
    range: zoom ?? whole,
    whole,
    zoomed: zoom !== null,
    cursor,
    annotations,
    pick: logs.length > 0 ? (time) => jumpToLog({ source: output, time: Math.round(time) }) : null,
  };
  return (
    <>
      <RunHeader run={run} report={report.data} bundleUrl={source.bundleUrl} links={details.data?.links} />
      <Problem title="This page may be out of date" request={details} />
      {report.loading && <Skeleton height={run.verdict && run.verdict.domain !== "none" ? 340 : 52} />}
      {!report.data && <Problem title="No verdict yet" request={report} />}
      {report.data && <VerdictCard report={report.data} details={details.data} />}
      <RunIncidents request={incidents} />
      {report.data && (
        <>
          <Slowdowns slowdowns={report.data.slowdowns ?? []} details={details.data} whole={whole} />
          <Notes report={report.data} details={details.data} />
        </>
      )}
      <RunCharts series={series} axis={axis} started={run.state !== "pending"} />
      {showsRest && <LogPanel run={source} details={details.data} query={logQuery} live={live} />}
      {showsRest && <RunFacts details={details.data} report={report.data} />}
    </>
  );
}
