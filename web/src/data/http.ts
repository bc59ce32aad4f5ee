import { Store } from "./store";

export type Query = Record<string, string | number | null | undefined>;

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

export async function getJson<T>(path: string, query: Query, signal: AbortSignal): Promise<T> {
  const response = await fetch(`/api/v1/${path}${queryString(query)}`, { signal }).catch(() => {
    throw new ApiError(0, "The server does not answer. Check that inquest serve, and any ssh tunnel, still runs.");
  });
  if (response.status === 401) needsSignIn.set(true);
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.error ?? `The server's answer (status ${response.status}) was not JSON.`);
}

/** The server answers a good token with its cookie. */
export async function signIn(token: string): Promise<boolean> {
  const response = await fetch("/", { headers: { Authorization: `Bearer ${token}` }, cache: "no-store" });
  return response.ok;
}
