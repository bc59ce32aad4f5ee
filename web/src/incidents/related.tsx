import { getJson } from "../data/http";
import type { Resource } from "../data/resource";
import { Problem } from "../ui/states";
import { IncidentCard } from "./incident_card";
import { IncidentRows, LoadMore } from "./lists";
import { useLive, usePages } from "./requests";
import type { Incident } from "./types";

const MOST_SHOWN = 20;
const MOST_CARDS = 3;

/** Those of a run, and those that it follows up. Null stands for no run, and asks the server nothing. */
export function useRunIncidents(run: string | null): Resource<Incident[] | null> {
  return useLive(run ?? "", async (signal) => {
    if (!run) return null;
    const pages = await Promise.all(
      ["run", "follow_up_run"].map((name) =>
        getJson<{ incidents: Incident[] }>("incidents", { [name]: run, limit: MOST_SHOWN }, signal),
      ),
    );
    // A requeued job follows itself up.
    return [...new Map(pages.flatMap(({ incidents }) => incidents).map((each) => [each.id, each])).values()];
  });
}

export function RunIncidents({ request }: { request: Resource<Incident[] | null> }) {
  if (!request.data) return <Problem title="Could not load its incidents" request={request} />;
  if (request.data.length === 0) return null;
  const cards = request.data.filter(({ state, recovery }) => state === "proposed" || recovery).slice(0, MOST_CARDS);
  const rows = request.data.filter((incident) => !cards.includes(incident));
  return (
    <section class="stack" aria-label="Incidents">
      {cards.map((incident) => (
        <IncidentCard key={incident.id} incident={incident} view="brief" />
      ))}
      {rows.length > 0 && (
        <div class="card">
          <h2 class="card-title">{cards.length > 0 ? "Other incidents" : "Incidents"}</h2>
          <IncidentRows incidents={rows} />
        </div>
      )}
    </section>
  );
}

export function NodeIncidents({ node }: { node: string }) {
  const list = usePages<Incident>("incidents", { node }, MOST_SHOWN);
  if (!list.data?.items.length) return <Problem title="Could not load its incidents" request={list} />;
  return (
    <section class="card" aria-label="Incidents">
      <h2 class="card-title">Incidents</h2>
      <IncidentRows incidents={list.data.items} />
      <LoadMore list={list} />
    </section>
  );
}
