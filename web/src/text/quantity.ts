import { duration } from "./time";

const grouped = new Intl.NumberFormat("en-US");
const SUFFIXES: Record<string, string> = { percent: "%", celsius: " °C", watts: " W" };
const BINARY = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export const count = (value: number): string => grouped.format(value);
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

function figure(value: number, digits: number): string {
  const size = Math.abs(value);
  const rounded = (scale: number) => String(Number((value / scale).toPrecision(digits)));
  if (size >= 1e12 || (size > 0 && size < 1e-3)) return Number(value.toPrecision(digits)).toExponential();
  if (size >= 1e9) return `${rounded(1e9)}G`;
  if (size >= 1e6) return `${rounded(1e6)}M`;

  return size >= 1000 ? count(Math.round(value)) : rounded(1);
}

function bytes(value: number, digits: number): string {
  const power = Math.min(BINARY.length - 1, Math.max(0, Math.floor(Math.log2(Math.abs(value) || 1) / 10)));
  return `${figure(value / 1024 ** power, digits)} ${BINARY[power]}`;
}

export function quantity(value: number | null | undefined, unit: string, digits = 3): string {
  if (value == null) return "–";
  switch (unit) {
    case "bytes":
      return bytes(value, digits);
    case "bytes_per_second":
      return `${bytes(value, digits)}/s`;
    case "megahertz":
      return value >= 1000 ? `${figure(value / 1000, digits)} GHz` : `${figure(value, digits)} MHz`;
    case "share":
      return `${figure(value * 100, digits)}%`;
    case "seconds":
      if (value >= 120) return duration(value);
      return value > 0 && value < 1 ? `${figure(value * 1000, digits)} ms` : `${figure(value, digits)} s`;
    default:
      return figure(value, digits) + (SUFFIXES[unit] ?? "");
  }
}

/** The unit as a word, for those that `quantity` does not write. */
export function unitWord(unit: string): string {
  const written = unit in SUFFIXES || ["bytes", "bytes_per_second", "megahertz", "share", "seconds"].includes(unit);
  return written ? "" : unit.replaceAll("_", " ");
}

export function change(share: number): string {
  const percent = Math.abs(share * 100);
  if (percent < 0.05) return "0%";
  return `${share > 0 ? "+" : "−"}${percent.toFixed(percent < 10 ? 1 : 0)}%`;
}

/** [0, 1, 2, 5] is "0–2, 5". */
export function numberRanges(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last && last[1] + 1 === number) last[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ");
}
