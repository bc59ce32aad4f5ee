import { useStore } from "../data/store";
import { useKeys } from "../shell/keys";
import { duration, stretch } from "../text/time";
import { Icon, type IconName } from "../ui/icon";
import { type TimeAxis, timeLabel } from "./axis";
import { contains, length, scaled, setZoom, shareOf, shifted, timeAt } from "./range";

const CURSOR_STEP = 0.01;

export function ZoomBar({ title, axis, busy }: { title: string; axis: TimeAxis; busy: boolean }) {
  const { range, whole, zoomed } = axis;
  const cursor = useStore(axis.cursor);
  const focus = cursor !== null && contains(range, cursor) ? cursor : timeAt(range, 0.5);
  const closer = () => setZoom(scaled(range, 0.5, focus), whole);
  const further = () => setZoom(scaled(range, 2, focus), whole);
  const earlier = () => setZoom(shifted(range, -0.25), whole);
  const later = () => setZoom(shifted(range, 0.25), whole);
  const reset = () => setZoom(null, whole);
  const nudge = (share: number) =>
    axis.cursor.set(timeAt(range, Math.min(1, Math.max(0, shareOf(range, focus) + share))));
  useKeys({
    "+": closer,
    "=": closer,
    "-": further,
    "0": reset,
    ...(zoomed && { ArrowLeft: earlier, ArrowRight: later }),
    ",": () => nudge(-CURSOR_STEP),
    ".": () => nudge(CURSOR_STEP),
    l: () => axis.pick?.(focus),
  });
  const button = (label: string, icon: IconName, action: () => void, enabled: boolean) => (
    <button type="button" aria-label={label} title={label} disabled={!enabled} onClick={action}>
      <Icon name={icon} />
    </button>
  );
  const shown =
    axis.kind === "clock"
      ? `${stretch(range.from, range.to)} · ${duration(length(range))}`
      : `${duration(range.from)} – ${duration(range.to)} after the start`;
  return (
    <div class="zoom-bar" aria-busy={busy}>
      <h2>{title}</h2>
      <span class="shown-range">{cursor === null ? shown : timeLabel(axis, cursor)}</span>
      <span class="hint push">Drag to zoom{axis.pick && ", click for the log"}</span>
      <div class="joined">
        {button("Earlier", "left", earlier, zoomed && range.from > whole.from + 1)}
        {button("Zoom out", "minus", further, zoomed)}
        {button("Zoom in", "plus", closer, true)}
        {button("Later", "right", later, zoomed && range.to < whole.to - 1)}
        <button type="button" disabled={!zoomed} onClick={reset}>
          Reset
        </button>
      </div>
    </div>
  );
}
