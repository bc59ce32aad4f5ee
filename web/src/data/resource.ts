import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "./http";

export const POLL_MILLISECONDS = 3000;

export interface Resource<T> {
  /** The latest answer, which is an earlier key's while `loading`. */
  data: T | null;
  error: ApiError | null;
  loading: boolean;
  retry: () => void;
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, String(error));
}

/** Loads whenever `key` changes, and again every few seconds while `isLive` holds and the tab is shown. */
export function useResource<T>(
  key: string,
  load: (signal: AbortSignal) => Promise<T>,
  isLive: (data: T | null) => boolean = () => false,
): Resource<T> {
  const [tries, setTries] = useState(0);
  const [answer, setAnswer] = useState<{ key: string | null; data: T | null; error: ApiError | null }>({
    key: null,
    data: null,
    error: null,
  });
  const latest = useRef({ load, live: false });
  latest.current = { load, live: isLive(answer.data) };

  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer = 0;
    let wasLive = false;
    const refresh = async () => {
      try {
        const data = await latest.current.load(signal);
        if (!signal.aborted) setAnswer({ key, data, error: null });
      } catch (error) {
        if (signal.aborted) return;
        setAnswer((old) => ({ key, data: old.key === key ? old.data : null, error: asApiError(error) }));
      }
    };
    const wait = () => {
      if (!signal.aborted) timer = setTimeout(tick, POLL_MILLISECONDS);
    };
    const tick = async () => {
      // One more load after the end picks up a run's last seconds.
      if (!document.hidden && (latest.current.live || wasLive)) {
        wasLive = latest.current.live;
        await refresh();
      }
      wait();
    };
    refresh().then(wait);
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, tries]);

  const loading = answer.key !== key;
  return { data: answer.data, error: loading ? null : answer.error, loading, retry: () => setTries(tries + 1) };
}
