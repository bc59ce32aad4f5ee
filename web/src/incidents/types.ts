// The answers about incidents, which docs/openapi.json defines.
import type { Domain } from "../report";

export type StepResult = "planned" | "observed" | "started" | "done" | "unneeded" | "refused" | "failed" | "waiting";

export type IncidentState =
  "open" | "observed" | "proposed" | "waiting" | "acting" | "done" | "refused" | "rejected" | "failed" | "closed";

export interface Step {
  action: string;
  node: string | null;
  subject: string | null;
  why: string;
  command: string | null;
  result: StepResult;
  detail: string | null;
}

export interface Plan {
  summary: string | null;
  refusal: string | null;
  steps: Step[];
  changes: { what: string; from: string | null; to: string | null }[];
  /** A note's lines after the first are for pasting. */
  notes: string[];
  follow_up: string | null;
}

export interface Recovery {
  outcome: "recovered" | "failed_same_way" | "failed_otherwise" | "unverified";
  final: boolean;
  summary: string;
  follow_up: string | null;
  checks: Record<"placement" | "resumption" | "progress", { passed: boolean | null; detail: string }>;
  points_at: "program" | "device" | null;
  nodes: string[];
  devices: string[];
  seconds_lost: number | null;
}

/** GET /api/v1/incidents?state&kind&run&follow_up_run&node&limit&after */
export interface Incident {
  id: string;
  kind: "fault" | "failure" | "wait" | "release";
  state: IncidentState;
  why: string | null;
  opened: string;
  domain: Domain;
  cause: string;
  title: string;
  target: string;
  run: string | null;
  namespace: string | null;
  partition: string | null;
  user: string | null;
  node: string | null;
  device: string | null;
  plan: Plan;
  plan_digest: string;
  approver: string | null;
  recovery: Recovery | null;
  follow_up_run: string | null;
  may_decide: boolean;
}

/** GET /api/v1/journal?limit&after */
export interface JournalEntry {
  time: string;
  node: string | null;
  action: string;
  result: StepResult;
  reason: string | null;
  detail: string | null;
  actor: string;
  subject: string | null;
  incident: string | null;
  approver: string | null;
}

/** GET /api/v1/incidents/{id} */
export type OneIncident = Incident & { journal: JournalEntry[] };

/** GET /api/v1/policy */
export interface Policy {
  mode: "observe" | "propose" | "act";
  rule_count: number;
  retry: boolean;
  paused: boolean;
  paused_by: string | null;
  may_pause: boolean;
  limits: { held_percent: number; actions_per_hour: number; retries_per_run: number; retries_per_hour: number };
}
