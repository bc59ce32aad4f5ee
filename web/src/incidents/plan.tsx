import { words } from "../text/words";
import { Command } from "../ui/command";
import { Prose } from "../ui/prose";
import { placeOf, ResultTag } from "./labels";
import type { Plan } from "./types";

function Steps({ steps }: Pick<Plan, "steps">) {
  return (
    <div class="next-steps">
      <h3 class="eyebrow">Steps</h3>
      <ol>
        {steps.map((step, index) => (
          <li key={index}>
            <p class="row wrap">
              <b>{words(step.action)}</b>
              <span>{placeOf(step)}</span>
              {step.result !== "planned" && <ResultTag result={step.result} />}
            </p>
            <p class="muted">
              <Prose text={step.why} sentence />
            </p>
            {step.detail && (
              <p class="muted">
                <Prose text={step.detail} sentence />
              </p>
            )}
            {step.command && <Command text={step.command} />}
          </li>
        ))}
      </ol>
    </div>
  );
}

function Changes({ changes }: Pick<Plan, "changes">) {
  return (
    <div class="plan-changes">
      <h3 class="eyebrow">Changes from the original</h3>
      {changes.map(({ what, from, to }, index) => (
        <div key={index} class="diff">
          <b>{what}</b>
          {from && <del data-tone="red">{from}</del>}
          {to && <ins data-tone="green">{to}</ins>}
        </div>
      ))}
    </div>
  );
}

function Advice({ notes }: Pick<Plan, "notes">) {
  return (
    <div class="verdict-part stack">
      <h3 class="eyebrow">Advice</h3>
      {notes.map((note, index) => {
        const [first = "", ...pasted] = note.split("\n");
        return (
          <div key={index} class="advice">
            <p>
              <Prose text={first} />
            </p>
            {pasted.length > 0 && <Command text={pasted.join("\n")} />}
          </div>
        );
      })}
    </div>
  );
}

export function PlanParts({ plan: { steps, changes, notes } }: { plan: Plan }) {
  return (
    <>
      {steps.length + changes.length > 0 && (
        <div class="plan">
          {steps.length > 0 && <Steps steps={steps} />}
          {changes.length > 0 && <Changes changes={changes} />}
        </div>
      )}
      {notes.length > 0 && <Advice notes={notes} />}
    </>
  );
}
