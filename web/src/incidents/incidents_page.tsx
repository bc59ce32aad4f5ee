import type { Resource } from "../data/resource";
import { setQuery, useAddress } from "../shell/address";
import { usePage } from "../shell/page";
import { count } from "../text/quantity";
import { words } from "../text/words";
import { Problem, Unloaded } from "../ui/states";
import { IncidentCard } from "./incident_card";
import { STATE_TONES } from "./labels";
import { IncidentRows, JournalRows, LoadMore } from "./lists";
import { PolicyCard } from "./policy";
import { type Pages, usePages } from "./requests";
import type { Incident, JournalEntry, Policy } from "./types";

const PAGE = 25;

function Proposals({ list }: { list: Pages<Incident> }) {
  if (!list.data) return <Problem title="Could not load the proposals" request={list} />;
  const { items, next } = list.data;
  return (
    <section class="stack" aria-label="Proposals">
      <h2 class="row proposals-title">
        Proposals
        <span class="tag" data-tone={items.length > 0 ? "amber" : "grey"}>
          {count(items.length)}
          {next && "+"}
        </span>
      </h2>
      {items.length === 0 && <p class="card padded muted">Nothing waits for a decision.</p>}
      {items.map((incident) => (
        <IncidentCard key={incident.id} incident={incident} linked />
      ))}
      <LoadMore list={list} />
    </section>
  );
}

export function IncidentsPage({ policy }: { policy: Resource<Policy> }) {
  const asked = useAddress().searchParams.get("state") ?? "";
  const state = Object.hasOwn(STATE_TONES, asked) ? asked : "";
  const proposals = usePages<Incident>("incidents", { state: "proposed" }, PAGE);
  const all = usePages<Incident>("incidents", { state }, PAGE);
  const journal = usePages<JournalEntry>("journal", {}, PAGE);
  usePage(
    "Incidents",
    [policy, proposals, all, journal].every(({ data, loading }) => data || !loading),
  );
  if (!all.data) return <Unloaded what="incidents" request={all} />;
  return (
    <>
      <div class="row page-title">
        <h1>Incidents</h1>
        {!all.error && <span class="live push">Live</span>}
      </div>
      <Problem title="This page may be out of date" request={all} />
      {policy.data && <PolicyCard policy={policy.data} />}
      <Proposals list={proposals} />
      <div class="columns incident-lists">
        <section class="card" aria-label="All incidents">
          <div class="card-title">
            <h2>All incidents</h2>
            <select
              class="push"
              aria-label="State"
              value={state}
              onChange={(event) => setQuery({ state: event.currentTarget.value })}
            >
              <option value="">Any state</option>
              {Object.keys(STATE_TONES).map((name) => (
                <option key={name} value={name}>
                  {words(name)}
                </option>
              ))}
            </select>
          </div>
          {all.data.items.length === 0 && (
            <p class="padded muted">
              {state ? "None is in that state." : "No fault, failure or long wait has opened one."}
            </p>
          )}
          <IncidentRows incidents={all.data.items} />
          <LoadMore list={all} />
        </section>
        <section class="card" aria-label="Journal">
          <div class="card-title">
            <h2>Journal</h2>
          </div>
          <Problem title="Could not load the journal" request={journal} />
          {journal.data?.items.length === 0 && <p class="padded muted">Nothing has been done or decided.</p>}
          <JournalRows entries={journal.data?.items ?? []} linked />
          <LoadMore list={journal} />
        </section>
      </div>
    </>
  );
}
