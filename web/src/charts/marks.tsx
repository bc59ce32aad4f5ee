import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { type Annotation, pathOf } from "./annotations";
import { type TimeAxis, ticks } from "./axis";
import { PALETTE } from "./curve";
import { shareOf } from "./range";
import { TimeArea } from "./time_area";
import { useSize } from "./visibility";

type Kind = Annotation["kind"];
type Shape = Parameters<typeof pathOf>[2];

// Shading goes beneath, where it cannot tint a heat map.
const UNDER_CHARTS: [Kind, Shape][] = [
  ["slowdown", "box"],
  ["stall", "box"],
];
const OVER_CHARTS: [Kind, Shape][] = [
  ["checkpoint", "tick"],
  ["attempt", "line"],
  ["fault", "line"],
];
const LANES: [name: string, layers: [Kind, Shape][]][] = [
  [
    "State",
    [
      ["state", "line"],
      ["attempt", "line"],
    ],
  ],
  ["Phases", [["phase", "box"]]],
  [
    "Saves",
    [
      ["checkpoint", "box"],
      ["checkpoint", "line"],
    ],
  ],
  [
    "Slow",
    [
      ["slowdown", "box"],
      ["stall", "box"],
    ],
  ],
  ["Faults", [["fault", "line"]]],
];
const KEY: [Kind, string][] = [
  ["fault", "Fault"],
  ["slowdown", "Slowdown"],
  ["stall", "Stall"],
  ["checkpoint", "Checkpoint"],
  ["attempt", "Attempt"],
  ["state", "State change"],
];

const ofKind = (axis: TimeAxis, kind: Kind) => axis.annotations.filter((each) => each.kind === kind);

function phasesOf(axis: TimeAxis): { name: string; colour: string; marks: Annotation[] }[] {
  const marks = ofKind(axis, "phase");
  return [...new Set(marks.map(({ text }) => text))].sort().map((name, index) => ({
    name,
    colour: PALETTE[index % PALETTE.length] ?? PALETTE[0],
    marks: marks.filter(({ text }) => text === name),
  }));
}

function Layers({ axis, layers }: { axis: TimeAxis; layers: [Kind, Shape][] }) {
  return (
    <svg class="marks" viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
      {layers.map(([kind, shape]) =>
        kind === "phase" ? (
          phasesOf(axis).map(({ name, colour, marks }) => (
            <path key={name} fill={colour} d={pathOf(marks, axis.range, shape)} />
          ))
        ) : (
          <path key={kind + shape} class={shape} data-mark={kind} d={pathOf(ofKind(axis, kind), axis.range, shape)} />
        ),
      )}
    </svg>
  );
}

export function Marked({ axis, children }: { axis: TimeAxis; children: ComponentChildren }) {
  return (
    <>
      <Layers axis={axis} layers={UNDER_CHARTS} />
      {children}
      <Layers axis={axis} layers={OVER_CHARTS} />
    </>
  );
}

function Ruler({ axis }: { axis: TimeAxis }) {
  const ruler = useRef<HTMLDivElement>(null);
  const { width } = useSize(ruler);
  return (
    <div ref={ruler} class="ruler">
      {ticks(axis, width).map(({ time, label }) => (
        <span key={time} style={{ left: `${shareOf(axis.range, time) * 100}%` }}>
          {label}
        </span>
      ))}
    </div>
  );
}

/** What happened when, a lane for each kind, with the key to the marks on every chart. */
export function EventLanes({ axis }: { axis: TimeAxis }) {
  const present = new Set(axis.annotations.map(({ kind }) => kind));
  if (present.size === 0) return null;
  return (
    <figure class="card chart events">
      <figcaption>
        <h4>Events</h4>
        <p class="legend push">
          {KEY.filter(([kind]) => present.has(kind)).map(([kind, name]) => (
            <span key={kind} data-mark={kind}>
              <i class="swatch" />
              {name}
            </span>
          ))}
          {phasesOf(axis)
            .slice(0, PALETTE.length)
            .map(({ name, colour }) => (
              <span key={name}>
                <i class="swatch" style={{ background: colour }} />
                {name} phase
              </span>
            ))}
        </p>
      </figcaption>
      <div class="plot-box">
        {LANES.filter(([, layers]) => layers.some(([kind]) => present.has(kind))).map(([name, layers]) => (
          <div key={name} class="lane">
            <span>{name}</span>
            <Layers axis={axis} layers={layers} />
          </div>
        ))}
        <Ruler axis={axis} />
        <TimeArea axis={axis} />
      </div>
    </figure>
  );
}
