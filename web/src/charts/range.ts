import { numberIn, setQuery } from "../shell/address";

/** In seconds. */
export interface Range {
  from: number;
  to: number;
}

const SHORTEST = 4;

export const length = (range: Range): number => range.to - range.from;
export const shareOf = (range: Range, time: number): number => (time - range.from) / length(range);
export const timeAt = (range: Range, share: number): number => range.from + share * length(range);
export const contains = (range: Range, time: number): boolean => time >= range.from && time <= range.to;

export function zoomIn(query: URLSearchParams): Range | null {
  const from = numberIn(query, "from");
  const to = numberIn(query, "to");
  return from !== null && to !== null && from < to ? { from, to } : null;
}

export function scaled(range: Range, factor: number, about = timeAt(range, 0.5)): Range {
  return { from: about - (about - range.from) * factor, to: about + (range.to - about) * factor };
}

export function shifted(range: Range, share: number): Range {
  return { from: timeAt(range, share), to: timeAt(range, 1 + share) };
}

/** Puts `wanted` in the address, moved to lie within `whole`. Null, or all of it, ends the zoom. */
export function setZoom(wanted: Range | null, whole: Range): void {
  const span = wanted ? Math.max(SHORTEST, Math.round(length(wanted))) : Number.POSITIVE_INFINITY;
  if (!wanted || span >= length(whole) - 1) {
    setQuery({ from: null, to: null });
    return;
  }
  const from = Math.round(Math.max(whole.from, Math.min(timeAt(wanted, 0.5) - span / 2, whole.to - span)));
  setQuery({ from, to: from + span });
}
