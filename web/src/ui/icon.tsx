const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";
const LENS = "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5";

const PATHS = {
  pulse: "M2 13h5l3-8 4 14 3-6h5",
  search: LENS,
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4.5 4.5L19 7",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  compare: "M4 8h15l-4-4M20 16H5l4 4",
  filter: "M4 6h16M7 12h10M10 18h4",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M19 19l-1.5-1.5M5 19l1.5-1.5M19 5l-1.5 1.5",
  keyboard: "M2 6h20v13H2zM6 10.5h.1M10 10.5h.1M14 10.5h.1M18 10.5h.1M8 15h8",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  warning: "M12 4l10 17H2zM12 10.5v4M12 17.7v.1",
  slow: "M3 7l6 6 4-4 8 8M21 11v6h-6",
  passed: `${RING}M8 12.5l3 3 5-6`,
  failed: `${RING}M9 9l6 6M15 9l-6 6`,
  waiting: `${RING}M12 7v5l3 2`,
  stopped: `${RING}M8 12h8`,
  playing: `${RING}M10 8.5v7l5.5-3.5z`,
  unknown: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .8-1 1.5M12 16.5v.1`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
