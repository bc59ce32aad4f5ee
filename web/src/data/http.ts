import { Store } from "./store";

export type Query = Record<string, string | number | null | undefined>;

/** A server's further clusters each have all pages and routes under a path of their own. */
export const CLUSTER = location.pathname.match(/^\/clusters\/([\w-]+)/)?.[1] ?? "";
export const rootOf = (cluster: string): string => cluster && `/clusters/${cluster}`;
export const ROOT = rootOf(CLUSTER);

/** Long enough to judge a large run that is alive. */
const DEADLINE_MILLISECONDS = 120_000;

export class ApiError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const needsSignIn = new Store(false);

/** Leaves out what is empty, which the API would refuse. */
export function queryString(query: Query): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value != null && value !== "") parameters.set(name, String(value));
  }
  const text = parameters.toString();
  return text && `?${text}`;
}

/** A tunnel that has died answers nothing. AbortSignal.any would do, but is too new for the browsers of RHEL 8. */
async function withDeadline<T>(call: (signal: AbortSignal) => Promise<T>, caller?: AbortSignal): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, DEADLINE_MILLISECONDS);
  if (caller?.aborted) abort();
  caller?.addEventListener("abort", abort);
  try {
    return await call(controller.signal);
  } finally {
    clearTimeout(timer);
    caller?.removeEventListener("abort", abort);
  }
}

async function request<T>(path: string, query: Query, options: RequestInit): Promise<T> {
  const response = await fetch(`${ROOT}/api/v1/${path}${queryString(query)}`, options).catch(() => {
    throw new ApiError(0, "The server does not answer. Check that inquest serve, and any ssh tunnel, still runs.");
  });
  if (response.status === 401) needsSignIn.set(true);
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.error ?? `The server's answer (status ${response.status}) was not JSON.`);
}

export function getJson<T>(path: string, query: Query, caller: AbortSignal): Promise<T> {
  return withDeadline((signal) => request<T>(path, query, { signal }), caller);
}

/** The header shows that no other site's page made the request. */
export function post(path: string, query: Query): Promise<unknown> {
  const headers = { "X-Inquest-Request": "1" };
  return withDeadline((signal) => request(path, query, { method: "POST", headers, signal }));
}

/** The server answers a good token with its cookie. */
export async function signIn(token: string): Promise<boolean> {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await withDeadline((signal) => fetch(`${ROOT}/`, { headers, cache: "no-store", signal }));
  return response.ok;
}
