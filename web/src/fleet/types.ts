export type Health = "unknown" | "healthy" | "warning" | "suspect" | "out" | "fault" | "held";

export interface MappedNode {
  node: string;
  health: Health;
  why: string | null;
  devices: { device: string; health: Health }[];
}

export interface Hours {
  name: string;
  gpu_hours: number;
  attempts: number;
}

export interface Times {
  count: number;
  median_seconds: number | null;
  p90_seconds: number | null;
}

export interface Count {
  attempts: number;
  failures: number;
}

export interface Comparison {
  count: number;
  with_failures: number;
  rows: { name: string; first: string; with: Count; without: Count }[];
}

/** A node, a device or a driver. */
export interface Suspect {
  node?: string;
  device?: string | null;
  driver?: string;
  added_failures: number;
  since?: string | null;
  rivals?: string[];
  counts: Count & {
    failed_runs: number;
    succeeded_elsewhere: number;
    by_recipe: Comparison;
    by_driver: Comparison | null;
  };
}

/** GET /api/v1/fleet?since */
export interface Fleet {
  totals: {
    attempts: number;
    failures: number;
    gpu_hours: number;
    failures_per_1000_node_days: number | null;
    device_failures_per_1000_node_days: number | null;
  };
  lost: { gpu_hours: number; by_cause: Hours[]; by_team: Hours[]; by_node: Hours[] };
  idle: {
    gpu_hours: number | null;
    gpus_now: number | null;
    by_team: Hours[];
    runs: { run: string; label: string; team: string | null; idle_gpus: number; measured_gpus: number }[];
  };
  time_to_detect: Times;
  time_to_recover: Times;
  held: { node: string; device: string | null; reason: string; since: string | null }[];
  suspects: Suspect[];
  devices: Suspect[];
  drivers: Suspect[];
  leads: Suspect[];
  notes: string[];
  nodes: MappedNode[];
  gaps: { what: string; why: string }[];
}
