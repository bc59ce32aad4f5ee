import { useState } from "preact/hooks";
import { getJson, post, type Query } from "../data/http";
import { asApiError, type Resource, useResource } from "../data/resource";
import { Store, useStore } from "../data/store";

/** Rises after each decision, so that all that it may have changed is read again at once. */
const decisions = new Store(0);

export function useLive<T>(key: string, load: (signal: AbortSignal) => Promise<T>): Resource<T> {
  return useResource(`${useStore(decisions)} ${key}`, load, () => true);
}

export type Pages<T> = Resource<{ items: T[]; next: string | null }> & { loadMore: () => void };

/** Reads every shown page again, since a new item moves all their borders. */
export function usePages<T>(path: "incidents" | "journal", filters: Query, limit: number): Pages<T> {
  const key = JSON.stringify(filters);
  const [extent, setExtent] = useState({ key, pages: 1 });
  const pages = extent.key === key ? extent.pages : 1;
  const list = useLive(`${pages}${key}`, async (signal) => {
    const items: T[] = [];
    let next: string | null = null;
    for (let page = 0; page === 0 || (page < pages && next); page++) {
      const answer: { incidents?: T[]; entries?: T[]; next: string | null } = await getJson(
        path,
        { ...filters, limit, after: next },
        signal,
      );
      items.push(...(answer.incidents ?? answer.entries ?? []));
      next = answer.next;
    }
    return { items, next };
  });
  return { ...list, loadMore: () => setExtent({ key, pages: pages + 1 }) };
}

export function usePost() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  async function send(path: string, query: Query = {}) {
    setBusy(true);
    setError(
      await post(path, query).then(
        () => null,
        (failure) => asApiError(failure).message,
      ),
    );
    setBusy(false);
    decisions.set(decisions.value + 1);
  }
  return { send, busy, error };
}
