// Every time is shown in UTC, as the verdicts' own sentences give it.
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;

export const seconds = (time: string): number => Date.parse(time) / 1000;
export const now = (): number => Date.now() / 1000;
export const rfc3339 = (time: number): string => `${new Date(time * 1000).toISOString().slice(0, 19)}Z`;
export const clock = (time: number): string => rfc3339(time).slice(11, 19);

export function day(time: number): string {
  const date = new Date(time * 1000);
  return `${MONTHS[date.getUTCMonth()]} ${date.getUTCDate()}`;
}

export function moment(time: number): string {
  const year = new Date(time * 1000).getUTCFullYear();
  return `${day(time)}${year === new Date().getUTCFullYear() ? "" : ` ${year}`}, ${clock(time)}`;
}

export function stretch(from: number, to: number): string {
  return `${moment(from)} – ${Math.floor(from / DAY) === Math.floor(to / DAY) ? clock(to) : moment(to)}`;
}

export function duration(span: number): string {
  const whole = Math.max(0, Math.round(span));
  const pair = (large: number, largeName: string, small: number, smallName: string) => {
    const rest = Math.floor((whole % large) / small);
    return `${Math.floor(whole / large)}${largeName}${rest ? ` ${rest}${smallName}` : ""}`;
  };
  if (whole >= DAY) return pair(DAY, "d", HOUR, "h");
  if (whole >= HOUR) return pair(HOUR, "h", MINUTE, "m");
  return whole >= MINUTE ? pair(MINUTE, "m", 1, "s") : `${whole}s`;
}

export function ago(time: number): string {
  const span = now() - time;
  if (span < MINUTE) return "just now";
  return span < 30 * DAY ? `${duration(span).split(" ")[0]} ago` : rfc3339(time).slice(0, 10);
}
