import type { RunDetails } from "../api";
import type { Action, Report, TriageStep, Verdict } from "../report";
import { count, numberRanges } from "../text/quantity";
import { plainText } from "../text/terminal";
import { clock, day, seconds } from "../text/time";
import { capitalised, words } from "../text/words";
import { DOMAIN_TONES, DomainTag, type Tone } from "../ui/badges";
import { Capped } from "../ui/capped";
import { Command } from "../ui/command";
import { Icon } from "../ui/icon";
import { Pairs } from "../ui/pairs";
import { Prose } from "../ui/prose";
import { Citation, DeviceLink, NodeLink } from "./references";

interface Props {
  report: Report;
  details: RunDetails;
}

const CONFIDENCE: Record<Verdict["confidence"], string> = {
  confirmed: "Two independent sources agree, or one states the fact",
  likely: "The evidence points here, but no second source confirms it",
  possible: "It fits the evidence, but so might another cause",
};
const STEP_TONES: Record<TriageStep["outcome"], Tone> = {
  clear: "green",
  lead: "amber",
  cause: "red",
  not_read: "grey",
  skipped: "grey",
};

function Culprit({ report, details }: Props) {
  const { node, device, pod, rank, ranks } = report.verdict;
  const blamed = ranks.length ? ranks : rank === null ? [] : [rank];
  const { checkpoint } = report.run;
  return (
    <Pairs
      layout="across"
      pairs={[
        ["Node", node && <NodeLink node={node} />],
        [
          "Device",
          device && (
            <>
              <DeviceLink details={details} node={node} device={device} /> <span class="muted">{device.model}</span>
            </>
          ),
        ],
        ["PCI", device?.pci],
        [blamed.length > 1 ? "Ranks" : "Rank", numberRanges(blamed)],
        ["Pod", pod],
        ["Device health", report.run.state !== "pending" && capitalised(report.device_health)],
        [
          "Last checkpoint",
          checkpoint && (checkpoint.step === null ? checkpoint.path : `Step ${count(checkpoint.step)}`),
        ],
      ]}
    />
  );
}

function NextSteps({ actions }: { actions: Action[] }) {
  return (
    <div class="next-steps">
      <h3 class="eyebrow">Next steps</h3>
      <ol>
        {actions.map(({ why, command }, index) => (
          <li key={index}>
            <p>
              <Prose text={why} />
            </p>
            {command && <Command text={command} />}
          </li>
        ))}
      </ol>
    </div>
  );
}

function Evidence({ report, details }: Props) {
  const days = new Set(report.timeline.flatMap(({ time }) => time?.slice(0, 10) ?? []));
  const when = (time: number) => (days.size > 1 ? `${day(time)} ${clock(time)}` : clock(time));
  return (
    <div class="verdict-part">
      <h3 class="eyebrow">{report.run.state === "pending" ? "Why it waits" : "Evidence"}</h3>
      <Capped items={report.timeline} cap={8} noun="entries" class="evidence">
        {(entry, index) => (
          <li key={index} data-role={entry.role}>
            <time>{entry.time ? when(seconds(entry.time)) : "–"}</time>
            <span class="who">{entry.who}</span>
            <span class="what">
              {plainText(entry.text)}
              {entry.count > 1 && <span class="tag">×{count(entry.count)}</span>}
              {entry.role !== "context" && <span class="tag role">{entry.role}</span>}
            </span>
            <Citation cited={entry} details={details} />
          </li>
        )}
      </Capped>
    </div>
  );
}

function Checks({ steps, open }: { steps: TriageStep[]; open: boolean }) {
  return (
    <details class="verdict-part" open={open}>
      <summary class="eyebrow">What was checked</summary>
      <ul class="checks">
        {steps.map(({ name, outcome, detail }) => (
          <li key={name}>
            <span class="tag" data-tone={STEP_TONES[outcome]}>
              {words(outcome)}
            </span>
            <b>{words(name)}</b>
            <span>
              <Prose text={detail} />
            </span>
          </li>
        ))}
      </ul>
    </details>
  );
}

export function VerdictCard({ report, details }: Props) {
  const { verdict, actions, timeline, steps = [] } = report;
  if (verdict.domain === "none" && actions.length === 0) {
    return (
      <section class="card verdict well" data-tone="green" aria-label="Verdict">
        <Icon name="passed" />
        <h2>{verdict.title}</h2>
        <p class="muted">
          <Prose text={verdict.summary} />
        </p>
      </section>
    );
  }
  return (
    <section class="card verdict" data-tone={DOMAIN_TONES[verdict.domain]} aria-label="Verdict">
      <div class="verdict-top">
        <div class="answer">
          <p class="row wrap">
            <DomainTag domain={verdict.domain} />
            <span class="confidence" data-level={verdict.confidence} title={CONFIDENCE[verdict.confidence]}>
              <i />
              <i />
              <i />
              {capitalised(verdict.confidence)}
            </span>
            {!verdict.final && <span class="minor">May change as evidence arrives</span>}
          </p>
          <h2>{verdict.title}</h2>
          <p class="summary">
            <Prose text={verdict.summary} />
          </p>
          {verdict.explanation && (
            <p class="muted">
              <Prose text={verdict.explanation} />
            </p>
          )}
          <Culprit report={report} details={details} />
        </div>
        {actions.length > 0 && <NextSteps actions={actions} />}
      </div>
      {timeline.length > 0 && <Evidence report={report} details={details} />}
      {verdict.exception?.traceback?.trim().includes("\n") && (
        <details class="verdict-part">
          <summary class="eyebrow">Traceback</summary>
          <pre>{verdict.exception.traceback.split("\n").map(plainText).join("\n")}</pre>
        </details>
      )}
      {steps.length > 0 && <Checks steps={steps} open={report.run.state === "pending"} />}
    </section>
  );
}
