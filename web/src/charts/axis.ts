import type { Store } from "../data/store";
import { clock, DAY, day, duration, HOUR, MINUTE, moment } from "../text/time";
import type { Annotation } from "./annotations";
import { length, type Range } from "./range";

/** What all charts of a page share. */
export interface TimeAxis {
  /** Seconds since the epoch, or since a run's start. */
  kind: "clock" | "elapsed";
  range: Range;
  whole: Range;
  zoomed: boolean;
  cursor: Store<number | null>;
  annotations: Annotation[];
  /** What a click at a time does. */
  pick: ((time: number) => void) | null;
}

/** The room beside every plot, in pixels; equal, so that the charts of a column line up. */
export const GUTTER = { left: 68, right: 8 };

const TICK_PIXELS = 76;
const INTERVALS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14, 28].map((count) => count * DAY),
].sort((a, b) => a - b);

export function ticks({ kind, range }: TimeAxis, pixels: number): { time: number; label: string }[] {
  const least = (length(range) * TICK_PIXELS) / Math.max(pixels, TICK_PIXELS);
  const interval = INTERVALS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const label = (time: number) => {
    if (kind === "elapsed") return duration(time);
    return time % DAY === 0 ? day(time) : clock(time).slice(0, interval < MINUTE ? 8 : 5);
  };
  const found = [];
  for (let time = Math.ceil(range.from / interval) * interval; time <= range.to; time += interval) {
    // A label at the very edge would be cut off.
    if (((range.to - time) / length(range)) * pixels > 18) found.push({ time, label: label(time) });
  }
  return found;
}

export function timeLabel(axis: TimeAxis, time: number): string {
  return axis.kind === "clock" ? moment(time) : `${duration(time)} after the start`;
}
