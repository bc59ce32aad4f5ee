import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useStore } from "../data/store";
import { annotationsNear } from "./annotations";
import { type TimeAxis, timeLabel } from "./axis";
import { contains, setZoom, shareOf, timeAt } from "./range";

const DRAG_PIXELS = 5;

interface Point {
  /** Of the width. */
  share: number;
  x: number;
  y: number;
}

interface Props {
  axis: TimeAxis;
  /** The tooltip's rows for a time, and a distance from the top in pixels. */
  readout?: (time: number, y: number) => ComponentChildren;
}

type Pointing = PointerEvent & { currentTarget: HTMLDivElement };

const percent = (share: number) => `${share * 100}%`;

function pointOf(event: Pointing): Point {
  const box = event.currentTarget.getBoundingClientRect();
  const x = Math.min(box.width, Math.max(0, event.clientX - box.left));
  return { share: x / box.width, x, y: Math.min(box.height, Math.max(0, event.clientY - box.top)) };
}

function Tooltip({ axis, readout, point }: Props & { point: Point }) {
  const time = timeAt(axis.range, point.share);
  // It turns before the middle, since the gutter gives more room on the left.
  const side = point.share > 0.42 ? { right: percent(1 - point.share) } : { left: percent(point.share) };
  return (
    <div class="tooltip" role="tooltip" style={side}>
      <strong>{timeLabel(axis, time)}</strong>
      {readout?.(time, point.y)}
      {annotationsNear(axis.annotations, axis.range, time).map(({ kind, text }) => (
        <p key={text} class="tooltip-mark" data-mark={kind}>
          <i class="swatch" />
          {text}
        </p>
      ))}
    </div>
  );
}

/** Lies over a plot: shows the shared cursor, zooms on a drag, and picks a time on a click. */
export function TimeArea({ axis, readout }: Props) {
  const cursor = useStore(axis.cursor);
  const [point, setPoint] = useState<Point | null>(null);
  const [anchor, setAnchor] = useState<Point | null>(null);
  const dragging = anchor && point && Math.abs(point.x - anchor.x) >= DRAG_PIXELS;

  const move = (event: Pointing) => {
    const here = pointOf(event);
    setPoint(here);
    axis.cursor.set(timeAt(axis.range, here.share));
  };
  const press = (event: Pointing) => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setAnchor(pointOf(event));
    move(event);
  };
  const release = (event: Pointing) => {
    if (!anchor) return;
    const here = pointOf(event);
    const [start, end] = [timeAt(axis.range, anchor.share), timeAt(axis.range, here.share)];
    setAnchor(null);
    if (Math.abs(here.x - anchor.x) < DRAG_PIXELS) axis.pick?.(end);
    else setZoom({ from: Math.min(start, end), to: Math.max(start, end) }, axis.whole);
  };
  const leave = () => {
    setPoint(null);
    setAnchor(null);
    axis.cursor.set(null);
  };

  return (
    <div
      class="time-area"
      onPointerMove={move}
      onPointerDown={press}
      onPointerUp={release}
      onPointerLeave={leave}
      onPointerCancel={leave}
    >
      {cursor !== null && contains(axis.range, cursor) && (
        <div class="cursor" style={{ left: percent(shareOf(axis.range, cursor)) }} />
      )}
      {dragging && (
        <div
          class="selection"
          style={{
            left: percent(Math.min(anchor.share, point.share)),
            width: percent(Math.abs(anchor.share - point.share)),
          }}
        />
      )}
      {point && !dragging && <Tooltip axis={axis} readout={readout} point={point} />}
    </div>
  );
}

export function Reading({ label, colour, value }: { label: string; colour?: string; value: string }) {
  return (
    <p class="reading">
      {colour && <i class="swatch" style={{ background: colour }} />}
      <span>{label}</span>
      <b>{value}</b>
    </p>
  );
}
