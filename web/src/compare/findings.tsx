import type { Comparison, Difference, Measure } from "../api";
import { change, quantity } from "../text/quantity";
import { capitalised } from "../text/words";
import type { Tone } from "../ui/badges";
import { Prose } from "../ui/prose";
import { SIDE_COLOURS } from "./overlays";

const COMPARABLE: Record<Comparison["comparable"], [Tone, string]> = {
  yes: ["green", "These runs are comparable"],
  no: ["amber", "These runs are not comparable"],
  unknown: ["grey", "These runs may not be comparable"],
};
const OUTCOMES: Record<Difference["outcome"], Tone> = { same: "green", differs: "amber", unknown: "grey" };
const FASTER: Record<Comparison["faster"], string> = {
  a: "A is faster",
  b: "B is faster",
  neither: "Neither is faster",
  unknown: "Which is faster is not known",
};

export function SideMark({ name }: { name: keyof typeof SIDE_COLOURS }) {
  return (
    <span class="side" style={{ background: SIDE_COLOURS[name] }}>
      {name}
    </span>
  );
}

function Head({ first, last, numeric }: { first: string; last: string; numeric?: boolean }) {
  const align = numeric ? "number" : undefined;
  return (
    <thead>
      <tr>
        <th>{first}</th>
        <th class={align}>
          <SideMark name="A" />
        </th>
        <th class={align}>
          <SideMark name="B" />
        </th>
        <th class="number">{last}</th>
      </tr>
    </thead>
  );
}

/** No change is coloured as good or bad: more utilisation is not more speed. */
function Measures({ title, measures }: { title: string; measures: Measure[] }) {
  if (measures.length === 0) return <p class="padded muted">{title} was not measured.</p>;
  return (
    <table class="sides">
      <Head first={title} last="B vs A" numeric />
      <tbody>
        {measures.map((measure) => (
          <tr key={measure.metric}>
            <td>
              {measure.title} {measure.unit === "cores" && <span class="minor">cores</span>}
            </td>
            <td class="number">{quantity(measure.a, measure.unit)}</td>
            <td class="number">{quantity(measure.b, measure.unit)}</td>
            <td class={Math.abs(measure.change ?? 0) < 0.03 ? "number muted" : "number strong"}>
              {measure.change === null ? "–" : change(measure.change)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Findings({ comparison }: { comparison: Comparison }) {
  const [tone, title] = COMPARABLE[comparison.comparable];
  return (
    <div class="columns">
      <div class="stack">
        <section class="card verdict" data-tone={tone} aria-label="Comparability">
          <div class="answer">
            <h2>{title}</h2>
            <p>
              <Prose text={comparison.comparability} />
            </p>
          </div>
          <table class="sides">
            <Head first="Aspect" last="Outcome" />
            <tbody>
              {comparison.differences.map(({ aspect, title, outcome, a, b }) => (
                <tr key={aspect + title} class={outcome === "differs" ? "strong" : undefined}>
                  <td>{title}</td>
                  {outcome === "same" && a === b ? (
                    <td colSpan={2} class="muted">
                      {a ?? "–"}
                    </td>
                  ) : (
                    <>
                      <td>{a ?? "–"}</td>
                      <td>{b ?? "–"}</td>
                    </>
                  )}
                  <td class="number">
                    <span class="tag" data-tone={OUTCOMES[outcome]}>
                      {capitalised(outcome)}
                    </span>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      </div>
      <section class="card verdict" data-tone="grey" aria-label="Throughput and usage">
        <div class="answer">
          <h2>{FASTER[comparison.faster]}</h2>
          <p>
            <Prose text={comparison.conclusion} />
          </p>
        </div>
        <Measures title="Throughput" measures={comparison.throughput} />
        <Measures title="Usage" measures={comparison.usage} />
      </section>
    </div>
  );
}
