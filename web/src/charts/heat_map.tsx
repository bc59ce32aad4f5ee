import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useStore } from "../data/store";
import { theme } from "../shell/theme";
import { quantity } from "../text/quantity";
import type { HeatCells } from "./heat_cells";
import { heatColours } from "./heat_colours";
import { length, type Range, shareOf } from "./range";

export const HEAT_PIXELS = 128;

export const linesOf = (cells: HeatCells): number => Math.min(cells.rows, HEAT_PIXELS);

interface Props {
  cells: HeatCells;
  range: Range;
  unit: string;
  outlier: number | null;
}

export function HeatMap({ cells, range, unit, outlier }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const shownTheme = useStore(theme);
  const colours = useMemo(() => heatColours(cells.heat, shownTheme), [cells, shownTheme]);
  const lines = linesOf(cells);
  useLayoutEffect(
    () => canvas.current?.getContext("2d")?.putImageData(cells.image(lines, colours.pixels), 0, 0),
    [colours],
  );
  const place = {
    left: `${shareOf(range, cells.range.from) * 100}%`,
    width: `${(length(cells.range) / length(range)) * 100}%`,
  };
  return (
    <div class="heat-map" style={{ height: `${HEAT_PIXELS}px` }}>
      <div class="heat-key">
        <span>{quantity(cells.heat.high, unit)}</span>
        <i style={{ background: colours.gradient }} />
        <span>{quantity(cells.heat.low, unit)}</span>
      </div>
      <div class="heat-cells">
        <canvas ref={canvas} width={cells.heat.columns} height={lines} style={place} />
      </div>
      {outlier !== null && (
        <div
          class="heat-outlier"
          style={{
            top: `${((outlier + 0.5) / cells.rows) * 100}%`,
            height: `${Math.max(3, HEAT_PIXELS / cells.rows) + 3}px`,
          }}
        />
      )}
    </div>
  );
}
