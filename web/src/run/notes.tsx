import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { RunDetails } from "../api";
import type { Note, Report } from "../report";
import { DomainTag, type Tone } from "../ui/badges";
import { Command } from "../ui/command";
import { Prose } from "../ui/prose";
import { Citation } from "./references";

interface Props {
  report: Report;
  details: RunDetails;
}

interface Topic {
  title: string;
  tone?: Tone;
  /** Opens without being asked. */
  pressing?: boolean;
  items: ComponentChildren[];
}

function topicsOf({ report, details }: Props): Topic[] {
  const { verdict } = report;
  const others = report.findings.filter(
    ({ cause, node, device }) =>
      cause !== verdict.cause || node !== verdict.node || device?.pci !== verdict.device?.pci,
  );
  const note = (each: Note) => (
    <>
      <p>
        <b>
          <Prose text={each.text} />
        </b>{" "}
        <Citation cited={each} details={details} />
      </p>
      <p class="muted">
        <Prose text={each.why} sentence />
      </p>
    </>
  );
  const faults = others.map((finding) => (
    <>
      <DomainTag domain={finding.domain} /> <Prose text={finding.summary} />{" "}
      <Citation cited={finding} details={details} />
    </>
  ));
  const gaps = report.gaps.map(({ what, why, command }) => (
    <>
      <p>
        <b>
          <Prose text={what} />
        </b>
      </p>
      <p class="muted">
        <Prose text={why} sentence />
      </p>
      {command && <Command text={command} />}
    </>
  ));
  return [
    { title: "Other faults", tone: "red", pressing: true, items: faults },
    { title: "Advisories", tone: "amber", pressing: true, items: report.advisories.map(note) },
    { title: "Not seen", pressing: verdict.domain === "undetermined", items: gaps },
    { title: "Ruled out", items: report.ruled_out.map(note) },
    { title: "Assumptions", items: report.assumptions.map((text) => <Prose key={text} text={text} />) },
  ];
}

/** What a report says beside its verdict, one topic at a time. */
export function Notes(props: Props) {
  const topics = topicsOf(props).filter(({ items }) => items.length > 0);
  const [chosen, setChosen] = useState<string | null>(null);
  const open = topics.find(({ title, pressing }) => (chosen === null ? pressing : title === chosen));
  if (topics.length === 0) return null;
  return (
    <section class="card notes" aria-label="Notes">
      <div class="row wrap">
        {topics.map((topic) => (
          <button
            key={topic.title}
            type="button"
            class="quiet"
            aria-expanded={topic === open}
            onClick={() => setChosen(topic === open ? "" : topic.title)}
          >
            {topic.title}
            <span class="tag" data-tone={topic.tone}>
              {topic.items.length}
            </span>
          </button>
        ))}
      </div>
      {open && (
        <ul>
          {open.items.map((item, index) => (
            <li key={index}>{item}</li>
          ))}
        </ul>
      )}
    </section>
  );
}
