import type { Mark } from "../api";
import type { Report } from "../report";
import { seconds } from "../text/time";
import { words } from "../text/words";
import { length, type Range, shareOf } from "./range";

export interface Annotation extends Range {
  kind: Mark["kind"] | "slowdown";
  text: string;
}

/** The run's marks and what its report adds. A slowdown or stall without an end lasts until `end`. */
export function annotationsOf(marks: Mark[], report: Report | null, end: number): Annotation[] {
  const found: Annotation[] = marks.map(({ kind, text, time, end: until }) => ({
    kind,
    text,
    from: seconds(time),
    to: until ? seconds(until) : kind === "stall" ? end : seconds(time),
  }));
  for (const { cause, from, to } of report?.slowdowns ?? []) {
    const text = cause === "unknown" ? "Slower" : `Slower: ${words(cause)}`;
    if (from) found.push({ kind: "slowdown", text, from: seconds(from), to: to ? seconds(to) : end });
  }
  const verdict = report?.verdict;
  if (verdict?.time && verdict.domain !== "none" && report?.run.state !== "pending") {
    const time = seconds(verdict.time);
    const marked = found.some(({ kind, from }) => kind === "fault" && Math.abs(from - time) < 1);
    if (!marked) found.push({ kind: "fault", text: verdict.title, from: time, to: time });
  }
  return found;
}

export function annotationsNear(annotations: Annotation[], range: Range, time: number): Annotation[] {
  const reach = length(range) / 150;
  const near = annotations.filter(
    ({ kind, from, to }) => time >= from - reach && time <= (kind === "attempt" ? from : to) + reach,
  );
  const distinct = [...new Map(near.map((each) => [each.text, each])).values()];
  return distinct.sort((a, b) => Number(b.kind === "fault") - Number(a.kind === "fault")).slice(0, 4);
}

/** One SVG path for them all, in a box of 1000 by 100, so that thousands cost a single element. */
export function pathOf(annotations: Annotation[], range: Range, shape: "line" | "tick" | "box"): string {
  const x = (time: number) => Math.round(Math.min(1, Math.max(0, shareOf(range, time))) * 2000) / 2;
  const drawn = annotations
    .filter(({ from, to }) => (shape === "box" ? to : from) >= range.from && from <= range.to)
    .map(({ from, to }) =>
      shape === "box"
        ? `M${x(from)} 0H${Math.max(x(to), x(from) + 1)}V100H${x(from)}z`
        : `M${x(from)} 100V${shape === "tick" ? 96.5 : 0}`,
    );
  return [...new Set(drawn)].join("");
}
