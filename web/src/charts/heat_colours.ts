import type { Heat } from "../api";
import type { Theme } from "../shell/theme";

const RAMPS: Record<Theme, string[]> = {
  light: ["#fffbe6", "#d8f0e0", "#aed9ec", "#7aa2ea", "#4f4fc9"],
  dark: ["#100e22", "#232258", "#304c96", "#378bbd", "#8fe3d2"],
};
/** Values that differ by this share of their size get the whole ramp. */
const FULL_SPREAD = 0.4;

function mixed(ramp: string[], share: number): number[] {
  const position = share * (ramp.length - 1);
  const stop = Math.floor(position);
  const channel = (colour: string | undefined, at: number) => Number.parseInt(colour?.slice(at, at + 2) ?? "0", 16);
  return [1, 3, 5].map((at) => {
    const from = channel(ramp[stop], at);
    return Math.round(from + (channel(ramp[stop + 1], at) - from) * (position - stop));
  });
}

/** A pixel for each level, and the same colours as a CSS gradient. */
export function heatColours({ low, high }: Heat, theme: Theme): { pixels: Uint32Array; gradient: string } {
  // A narrow spread gets only the ramp's middle, or noise would look like trouble.
  const size = Math.max(Math.abs(low), Math.abs(high));
  const colourAt = (share: number) =>
    mixed(RAMPS[theme], size && 0.5 + (share - 0.5) * Math.min(1, (high - low) / size / FULL_SPREAD));
  const table = new Uint8Array(256 * 4);
  for (let level = 1; level < 256; level++) table.set([...colourAt((level - 1) / 254), 255], level * 4);
  const stops = [0, 0.25, 0.5, 0.75, 1].map((share) => `rgb(${colourAt(share).join()})`);
  return { pixels: new Uint32Array(table.buffer), gradient: `linear-gradient(to top, ${stops.join()})` };
}
