import { useLayoutEffect, useReducer } from "preact/hooks";

/** A value that only its readers re-render for. */
export class Store<T> {
  private readonly readers = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const reader of this.readers) reader();
  }

  subscribe(reader: () => void): () => void {
    this.readers.add(reader);
    return () => this.readers.delete(reader);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, refresh] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => store.subscribe(refresh), [store]);
  return store.value;
}
