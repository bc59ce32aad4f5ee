import { getJson } from "../data/http";
import { usePage } from "../shell/page";
import { Link } from "../ui/link";
import { Problem, Unloaded } from "../ui/states";
import { IncidentCard } from "./incident_card";
import { JournalRows } from "./lists";
import { useLive } from "./requests";
import type { OneIncident } from "./types";

export function IncidentPage({ id }: { id: string }) {
  const request = useLive(id, (signal) => getJson<OneIncident>(`incidents/${encodeURIComponent(id)}`, {}, signal));
  const incident = request.data;
  usePage(incident?.title ?? "Incident", incident !== null || !request.loading);
  if (!incident) return <Unloaded what="incident" request={request} />;
  return (
    <>
      <div class="row wrap page-title">
        <h1>{incident.target}</h1>
        <span class="tag">Incident</span>
        <Link to="/incidents" class="push">
          All incidents
        </Link>
      </div>
      <Problem title="This page may be out of date" request={request} />
      <IncidentCard incident={incident} />
      <section class="card" aria-label="Journal">
        <h2 class="card-title">Journal</h2>
        {incident.journal.length === 0 && <p class="padded muted">Nothing has been done or decided.</p>}
        <JournalRows entries={incident.journal} />
      </section>
    </>
  );
}
