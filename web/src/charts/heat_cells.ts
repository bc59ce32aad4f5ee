import type { Heat, RunSeries } from "../api";
import { reachOf } from "./curve";
import { type Range, shareOf } from "./range";

/** A heat map's levels, a row for each member: 0 is no sample, and 1 to 255 span the values. */
export class HeatCells {
  readonly rows: number;
  readonly range: Range;

  private readonly levels: Uint8Array;

  constructor(
    readonly heat: Heat,
    series: RunSeries,
  ) {
    const bytes = atob(heat.cells);
    const span = series.step * series.points;
    this.range = { from: series.from, to: series.from + span };

    this.rows = Math.floor(bytes.length / heat.columns);
    this.levels = new Uint8Array(bytes.length);
    // Columns can be narrower than the time between samples, which is no hole.
    const reach = reachOf({ ...series, step: span / heat.columns });
    for (let row = 0; row < this.rows; row++) {
      let last = -1;
      for (let cell = row * heat.columns; cell < (row + 1) * heat.columns; cell++) {
        const level = bytes.charCodeAt(cell);
        if (level === 0) continue;
        if (last >= 0 && cell - last > 1 && cell - last <= reach) this.levels.fill(bytes.charCodeAt(last), last, cell);
        this.levels[cell] = level;
        last = cell;
      }
    }
  }

  private level(row: number, column: number): number {
    return this.levels[row * this.heat.columns + column] ?? 0;
  }

  private valueAt(level: number): number {
    return this.heat.low + ((level - 1) / 254) * (this.heat.high - this.heat.low);
  }

  private meanLevel(column: number): number {
    let sum = 0;
    let samples = 0;
    for (let row = 0; row < this.rows; row++) {
      const level = this.level(row, column);
      sum += level;
      if (level) samples++;
    }
    return samples ? sum / samples : 0;
  }

  /** Of the rows that share one of `lines` lines, the one furthest from the mean, so that no odd one is hidden. */
  private rowShown(line: number, lines: number, column: number, mean: number): number {
    const end = Math.floor(((line + 1) * this.rows) / lines);
    let shown = Math.floor((line * this.rows) / lines);
    for (let row = shown + 1; row < end; row++) {
      if (Math.abs(this.level(row, column) - mean) > Math.abs(this.level(shown, column) - mean)) shown = row;
    }
    return shown;
  }

  /** The cell that shows at a time, and at a share of the height of an image of `lines` lines. */
  cellAt(time: number, share: number, lines: number): { row: number; value: number | null } {
    const { columns } = this.heat;
    const column = Math.min(columns - 1, Math.max(0, Math.floor(shareOf(this.range, time) * columns)));
    const row = this.rowShown(Math.min(lines - 1, Math.floor(share * lines)), lines, column, this.meanLevel(column));
    const level = this.level(row, column);
    return { row, value: level ? this.valueAt(level) : null };
  }

  image(lines: number, colours: Uint32Array): ImageData {
    const { columns } = this.heat;
    const image = new ImageData(columns, lines);
    const pixels = new Uint32Array(image.data.buffer);
    for (let column = 0; column < columns; column++) {
      const mean = this.meanLevel(column);
      for (let line = 0; line < lines; line++) {
        pixels[line * columns + column] = colours[this.level(this.rowShown(line, lines, column, mean), column)] ?? 0;
      }
    }
    return image;
  }
}
