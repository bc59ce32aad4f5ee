// The parts of docs/schema/report.schema.json that the dashboard shows.

export type RunState = "pending" | "running" | "failed" | "cancelled" | "succeeded" | "unknown";
export type Domain = "hardware" | "platform" | "scheduling" | "application" | "undetermined" | "none";

export interface Device {
  uuid: string | null;
  pci: string | null;
  index: number | null;
  model: string | null;
  driver_version: string | null;
  parent_uuid: string | null;
  dra: { driver: string | null; pool: string | null; device: string | null; request: string | null } | null;
}

export interface Verdict {
  domain: Domain;
  cause: string;
  confidence: "confirmed" | "likely" | "possible";
  title: string;
  summary: string;
  explanation: string | null;
  time: string | null;
  rule: string | null;
  rank: number | null;
  ranks: number[];
  node: string | null;
  device: Device | null;
  pod: string | null;
  exception: { type: string; message: string; frame: string | null; traceback: string | null } | null;
  revision: number;
  final: boolean;
}

export interface Cited {
  source: string | null;
  line: number | null;
}

export interface TimelineEntry extends Cited {
  time: string | null;
  role: "cause" | "consequence" | "context";
  who: string | null;
  text: string;
  count: number;
}

export interface Finding extends Cited {
  domain: Domain;
  cause: string;
  summary: string;
  node: string | null;
  device: Device | null;
}

export interface Note extends Cited {
  text: string;
  why: string;
  node: string | null;
  device: Device | null;
}

export interface TriageStep {
  name: string;
  outcome: "clear" | "lead" | "cause" | "not_read" | "skipped";
  detail: string;
}

export interface Action {
  kind: string;
  target: string | null;
  why: string;
  command: string | null;
}

export interface Slowdown {
  cause:
    | "data_loading"
    | "checkpoint"
    | "compute"
    | "throttled_gpu"
    | "narrowed_link"
    | "slow_rank"
    | "uneven_work"
    | "unknown";
  summary: string;
  /** The profiler step that would confirm it. */
  confirm: string | null;
  from: string | null;
  to: string | null;
  step: number | null;
  step_seconds_before: number | null;
  step_seconds_during: number | null;
  ranks: number[];
  node: string | null;
  device: Device | null;
}

export interface Report {
  run: {
    id: string | null;
    state: RunState;
    attempt: number | null;
    last_step: number | null;
    last_loss: number | null;
    step_seconds: number | null;
    checkpoint: ({ step: number | null; path: string | null } & Cited) | null;
  };
  verdict: Verdict;
  device_health: "unhealthy" | "healthy" | "unknown";
  allocation: { node: string | null; pod: string | null; ranks: number[]; devices: Device[] }[];
  timeline: TimelineEntry[];
  findings: Finding[];
  ruled_out: Note[];
  advisories: Note[];
  assumptions: string[];
  gaps: { what: string; why: string; command: string | null }[];
  /** Absent from reports that an earlier release stored, like `slowdowns`. */
  steps?: TriageStep[];
  slowdowns?: Slowdown[];
  actions: Action[];
}
