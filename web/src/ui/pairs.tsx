import type { ComponentChildren } from "preact";

export type Pair = [name: string, value: ComponentChildren];

/** Names and values, without those that are unknown. */
export function Pairs({ pairs, layout }: { pairs: Pair[]; layout: "across" | "down" }) {
  const known = pairs.filter(([, value]) => value != null && value !== false && value !== "");
  if (known.length === 0) return null;
  return (
    <dl class={`pairs ${layout}`}>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
