import { Store } from "./store";

export type Query = Record<string, string | number | null | undefined>;

/** A server's further clusters each have all pages and routes under a path of their own. */
export const CLUSTER = location.pathname.match(/^\/clusters\/([\w-]+)/)?.[1] ?? "";
export const rootOf = (cluster: string): string => cluster && `/clusters/${cluster}`;
export const ROOT = rootOf(CLUSTER);

const POST_MILLISECONDS = 60_000;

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

async function request<T>(path: string, query: Query, options: RequestInit): Promise<T> {
  const response = await fetch(`${ROOT}/api/v1/${path}${queryString(query)}`, options).catch(() => {
    throw new ApiError(0, "The server does not answer. Check that inquest serve, and any ssh tunnel, still runs.");
  });
  if (response.status === 401) needsSignIn.set(true);
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.error ?? `The server's answer (status ${response.status}) was not JSON.`);
}

export const getJson = <T>(path: string, query: Query, signal: AbortSignal) => request<T>(path, query, { signal });

/** The header shows that no other site's page made the request. */
export function post(path: string, query: Query): Promise<unknown> {
  const signal = AbortSignal.timeout(POST_MILLISECONDS);
  return request(path, query, { method: "POST", headers: { "X-Inquest-Request": "1" }, signal });
}

/** The server answers a good token with its cookie. */
export async function signIn(token: string): Promise<boolean> {
  const response = await fetch(`${ROOT}/`, { headers: { Authorization: `Bearer ${token}` }, cache: "no-store" });
  return response.ok;
}
