import { incidentPath } from "../shell/address";
import { ago, moment, seconds } from "../text/time";
import { words } from "../text/words";
import { Link } from "../ui/link";
import { Prose } from "../ui/prose";
import { OutcomeTag, placeOf, ResultTag, StateTag } from "./labels";
import type { Pages } from "./requests";
import type { Incident, JournalEntry } from "./types";

const DECISIONS: Record<string, string> = {
  approve: "Approved",
  reject: "Rejected",
  pause: "Paused",
  unpause: "Unpaused",
};

export function LoadMore({ list }: { list: Pages<unknown> }) {
  if (!list.data?.next) return null;
  return (
    <button type="button" class="more" onClick={list.loadMore}>
      Load more
    </button>
  );
}

export function IncidentRows({ incidents }: { incidents: Incident[] }) {
  return (
    <ul class="rows history incident-rows">
      {incidents.map(({ id, state, title, target, opened, recovery, namespace, partition }) => (
        <li key={id} data-row={id}>
          <StateTag state={state} />
          <div>
            <p class="row wrap">
              <Link to={incidentPath(id)}>{title}</Link>
              {recovery && <OutcomeTag outcome={recovery.outcome} />}
            </p>
            <p class="minor dotted">
              <span>{target}</span>
              {(namespace ?? partition) && <span>{namespace ?? partition}</span>}
              <time title={moment(seconds(opened))}>{ago(seconds(opened))}</time>
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}

export function JournalRows({ entries, linked }: { entries: JournalEntry[]; linked?: boolean }) {
  return (
    <ul class="rows history incident-rows">
      {entries.map((entry, index) => {
        const { action, actor, approver, incident } = entry;
        const decision = DECISIONS[action];
        const detail = entry.detail ?? entry.reason;
        return (
          <li key={index}>
            {decision ? (
              <span class="tag" data-tone="violet">
                {decision}
              </span>
            ) : (
              <ResultTag result={entry.result} />
            )}
            <div>
              <p>
                {!decision && <b>{words(action)} </b>}
                {placeOf(entry) || (decision && "All acting")}
              </p>
              {detail && (
                <p class="muted">
                  <Prose text={detail} sentence />
                </p>
              )}
              <p class="minor dotted">
                <time>{moment(seconds(entry.time))}</time>
                <span>by {actor}</span>
                {!decision && approver && <span>approved by {approver}</span>}
                {linked && incident && <Link to={incidentPath(incident)}>Incident</Link>}
              </p>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
