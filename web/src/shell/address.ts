import { type Query, queryString, ROOT } from "../data/http";
import { Store, useStore } from "../data/store";

const address = new Store(location.href);
addEventListener("popstate", () => address.set(location.href));

export const runPath = (id: string): string => `/runs/${encodeURIComponent(id)}`;
export const nodePath = (name: string): string => `/nodes/${encodeURIComponent(name)}`;
export const devicePath = (key: string): string => `/devices/${encodeURIComponent(key)}`;
export const incidentPath = (id: string): string => `/incidents/${encodeURIComponent(id)}`;
export const runsPath = (query: Query): string => `/${queryString(query)}`;
export const comparePath = (a: string | null, b: string | null): string => `/compare${queryString({ a, b })}`;

export const inCluster = (path: string): string => (path.startsWith("/") ? ROOT + path : path);

/** Its path is within the cluster. */
export function useAddress(): URL {
  const url = new URL(useStore(address));
  url.pathname = url.pathname.slice(ROOT.length) || "/";
  return url;
}

export function navigate(path: string): void {
  history.pushState(null, "", inCluster(path));
  address.set(location.href);
  scrollTo(0, 0);
}

/** This page's address with some parameters changed; null removes one. */
export function withQuery(changes: Query): string {
  const url = new URL(address.value);
  url.search = queryString({ ...Object.fromEntries(url.searchParams), ...changes });
  return url.href;
}

export function setQuery(changes: Query, entry: "push" | "replace" = "push"): void {
  const next = withQuery(changes);
  if (next === address.value) return;
  try {
    history[entry === "push" ? "pushState" : "replaceState"](null, "", next);
  } catch {
    // Some browsers let no page from file:// change its address; the view still can.
  }
  address.set(next);
}

export function numberIn(query: URLSearchParams, name: string): number | null {
  const value = Number(query.get(name) || Number.NaN);
  // The bound keeps a mistyped time within what Date can hold.
  return value >= 0 && value < 1e11 ? value : null;
}
