// The answers of `inquest serve`, which docs/openapi.json defines. Times are RFC 3339 in UTC unless a field says else.
import type { Device, Report, RunState, Verdict } from "./report";

/** GET /api/v1/site */
export interface Site {
  version: string;
  /** Every run is a sample. */
  demo: boolean;
  /** Besides the main one. */
  clusters: string[];
}

export interface RunRow {
  id: string;
  scheduler: "kubernetes" | "slurm" | "none";
  cluster: string | null;
  namespace: string | null;
  /** "Job", "Pod" and the like; "job" on Slurm; "command" with no scheduler. */
  kind: string;
  /** The scheduler's name or number for it. */
  name: string;
  /** What to call it: the name that its owner gave, else `name`. */
  label: string;
  project: string | null;
  recipe: string | null;
  user: string | null;
  state: RunState;
  created: string;
  start: string | null;
  end: string | null;
  /** Null until it has been judged, which a run that is well may never be. */
  verdict: Verdict | null;
  last_step: number | null;
  slowdowns: number;
  node_count: number;
  device_count: number;
}

/** GET /api/v1/runs?q&project&state&cause&user&node&device&recipe&scheduler&namespace&since&until&limit&after */
export interface RunList {
  runs: RunRow[];
  next: string | null;
}

export interface Mark {
  kind: "state" | "attempt" | "checkpoint" | "phase" | "fault" | "stall";
  time: string;
  end: string | null;
  text: string;
}

export interface LogSource {
  /** The name that citations use. */
  source: string;
  node: string | null;
  pod: string | null;
  container: string | null;
  rank: number | null;
  bytes: number;
  /** False for evidence other than the run's own output. */
  is_output: boolean;
}

export interface Facts {
  command: string[];
  image: string | null;
  revision: string | null;
  directory: string | null;
  driver_version: string | null;
  params: Record<string, string>;
  environment: Record<string, string>;
}

export interface HeldDevice {
  node: string;
  /** Its name in series and in /devices/KEY. */
  key: string;
  device: Device;
  ranks: number[];
  /** False if the run could only see it. */
  held: boolean;
}

/** GET /api/v1/runs/{id}/details. The report is at .../report, and the bundle at .../bundle. */
export interface RunDetails {
  run: RunRow;
  facts: Facts;
  devices: HeldDevice[];
  marks: Mark[];
  /** What was submitted, as text. */
  spec: string | null;
  logs: LogSource[];
  /** The site's own dashboards. A saved page has none. */
  links?: { name: string; url: string }[];
}

export type Values = (number | null)[];

export interface Member {
  /** "gpu-004 GPU 5", "rank 3". */
  label: string;
  node: string | null;
  device: string | null;
  rank: number | null;
  /** Null if the chart has a heat map, except for the outlier. */
  mean: Values | null;
}

export interface Heat {
  columns: number;
  low: number;
  high: number;
  /** Base64: a byte for each column of each member in turn. 0 is no sample, 1 is `low` and 255 is `high`. */
  cells: string;
}

export interface Chart {
  metric: string;
  title: string;
  group: "application" | "gpu" | "tpu" | "host" | "site";
  /** "percent", "bytes", "bytes_per_second", "seconds", "celsius", "watts", "megahertz", "cores", "share", or any word. */
  unit: string;
  scope: "run" | "device" | "host" | "site";
  /** The capacity, or the request. */
  limit: number | null;
  /** Over all members and all samples of each step. */
  min: Values;
  mean: Values;
  max: Values;
  members: Member[];
  /** For more than eight members. */
  heat: Heat | null;
  /** The member that stands apart from its peers. */
  outlier: number | null;
}

/** GET /api/v1/runs/{id}/series?from&to&points, with `from` and `to` in seconds since the epoch. */
export interface RunSeries {
  /** Value i covers from + i * step to from + (i + 1) * step, in seconds since the epoch. */
  from: number;
  step: number;
  points: number;
  /** A chart with samples further apart than this, in seconds, has a hole there. */
  longest_gap: number;
  charts: Chart[];
  /** `what` is a metric, or "gpu" or "tpu". */
  absent: { what: string; title: string; why: string }[];
}

export interface LogLine {
  source: string;
  line: number;
  time: string | null;
  text: string;
}

/**
 * GET /api/v1/runs/{id}/logs?source&line&time&q&rank&node&pod&container&after&limit
 * With `q` (plain text, any case) or a filter, it gives the matching lines of all logs, or of `source`; `next` is the
 * `after` of the next page. Otherwise it reads `source`, by default the first log: from `line`, or around `time` (seconds
 * since the epoch; `focus` is then that line), or else its end.
 */
export interface LogPage {
  lines: LogLine[];
  focus: number | null;
  next: string | null;
}

export interface Difference {
  /** "batch_size", "data", "revision", "settings", "devices" or "driver". */
  aspect: string;
  title: string;
  outcome: "same" | "differs" | "unknown";
  a: string | null;
  b: string | null;
}

export interface Measure {
  metric: string;
  title: string;
  unit: string;
  a: number | null;
  b: number | null;
  /** b / a - 1 */
  change: number | null;
}

/** GET /api/v1/comparison?a&b */
export interface Comparison {
  a: { id: string; label: string };
  b: { id: string; label: string };
  comparable: "yes" | "no" | "unknown";
  comparability: string;
  differences: Difference[];
  faster: "a" | "b" | "neither" | "unknown";
  conclusion: string;
  throughput: Measure[];
  usage: Measure[];
}

export interface HealthEntry {
  time: string;
  status: "pass" | "warning" | "could_not_look" | "fault";
  text: string;
  /** A device's key. */
  device: string | null;
  /** The run whose verdict says so. */
  run: string | null;
}

/** GET /api/v1/nodes/{name} and /api/v1/devices/{key}. Its runs are at /api/v1/runs?node= or ?device=. */
export interface Place {
  node: string | null;
  devices: { key: string; device: Device }[];
  /** The latest first. */
  history: HealthEntry[];
  /** Why the history may be incomplete. */
  gap: string | null;
}

/** In `diagnose --format html`, the JSON in <script id="inquest-data" type="application/json">. */
export interface SavedPage {
  details: RunDetails;
  report: Report;
  series: RunSeries;
  /** The ends of the logs, and the lines around each citation. */
  lines: LogLine[];
}
