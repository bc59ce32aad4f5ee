import type { Chart } from "../api";

export type Measured = Pick<Chart, "metric" | "unit" | "limit">;

export interface ValueScale {
  low: number;
  high: number;
  ticks: number[];
}

/** Amounts, whose size shows only against zero; unlike a loss or a temperature. */
const FROM_ZERO = ["percent", "share", "bytes", "bytes_per_second", "seconds", "watts", "megahertz", "cores", "lanes"];
const FULL: Record<string, number> = { percent: 100, share: 1 };

function roundInterval(least: number, unit: string): number {
  if (unit.startsWith("bytes")) return Math.max(1, 2 ** Math.ceil(Math.log2(least)));
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 2.5, 5].find((factor) => factor * power >= least) ?? 10);
}

export function valueScale(samples: number[], { metric, unit, limit }: Measured): ValueScale {
  let low = samples.length ? Math.min(...samples) : 0;
  let high = Math.max(...samples, low);
  // A limit far above the use would flatten the curve; the legend still gives it.
  if (limit !== null && high > limit / 8) high = Math.max(high, limit);
  high = Math.max(high, FULL[unit] ?? high);
  if (low > 0 && (FROM_ZERO.includes(unit) || /per_second$|^host_load$/.test(metric) || low < high / 3 || low === high))
    low = 0;
  if (high <= low) high = low + 1;
  const margin = (high - low) * 0.06;
  const interval = roundInterval((high - low) / 4, unit);
  if (low !== 0) low -= margin;
  high += margin;
  const first = Math.ceil(low / interval);
  const ticks = Array.from({ length: Math.floor(high / interval) - first + 1 }, (_, i) => (first + i) * interval);
  return { low, high, ticks };
}
