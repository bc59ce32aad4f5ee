import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../text/quantity";

interface Props<T> {
  items: T[];
  cap: number;
  noun: string;
  class: string;
  children: (item: T, index: number) => ComponentChildren;
}

/** A list that draws its first items, and the rest on request. */
export function Capped<T>({ items, cap, noun, class: className, children }: Props<T>) {
  const [all, setAll] = useState(false);
  return (
    <>
      <ul class={className}>{(all ? items : items.slice(0, cap)).map(children)}</ul>
      {items.length > cap && (
        <button type="button" class="more" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${count(items.length)} ${noun}`}
        </button>
      )}
    </>
  );
}
