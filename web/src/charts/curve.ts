import type { RunSeries, Values } from "../api";
import type { Range } from "./range";

/** Where a series' values lie in time. */
export type Grid = Pick<RunSeries, "from" | "step" | "longest_gap">;

export interface Curve {
  label: string;
  colour: string;
  grid: Grid;
  values: Values;
}

export const PALETTE = [
  "#6366f1",
  "#0ea5b7",
  "#e0569b",
  "#6fae3b",
  "#a56eff",
  "#3b9eff",
  "#c9a400",
  "#2bb596",
] as const;
export const OUTLIER_COLOUR = "#f76b15";

export const timesOf = (grid: Grid, values: Values): number[] =>
  values.map((_, i) => grid.from + (i + 0.5) * grid.step);

/** How many steps may lie between two samples that are still joined. */
export const reachOf = (grid: Grid): number => Math.max(1, Math.ceil(grid.longest_gap / grid.step));

/** uPlot draws across `undefined` and breaks at `null`, so only true holes stay null. */
export function bridged(grid: Grid, values: Values): (number | null | undefined)[] {
  const result: (number | null | undefined)[] = [...values];
  const reach = reachOf(grid);
  let last = -1;
  values.forEach((value, index) => {
    if (value === null) return;
    if (last >= 0 && index - last <= reach) result.fill(undefined, last + 1, index);
    last = index;
  });
  return result;
}

/** The sample nearest to `time`; null in a hole. */
export function valueAt(grid: Grid, values: Values, time: number): number | null {
  const index = Math.floor((time - grid.from) / grid.step);
  const reach = Math.min(values.length, Math.ceil(reachOf(grid) / 2));
  for (let distance = 0; distance <= reach; distance++) {
    const value = values[index - distance] ?? values[index + distance];
    if (value != null) return value;
  }
  return null;
}

export function samplesIn(grid: Grid, values: Values, range: Range): number[] {
  const first = Math.max(0, Math.floor((range.from - grid.from) / grid.step));
  const end = Math.max(0, Math.ceil((range.to - grid.from) / grid.step));
  return values.slice(first, end).filter((value) => value !== null);
}

export function meanIn(grid: Grid, values: Values, range: Range): number | null {
  const samples = samplesIn(grid, values, range);
  return samples.length ? samples.reduce((sum, value) => sum + value) / samples.length : null;
}
