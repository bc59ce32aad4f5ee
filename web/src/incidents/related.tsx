import { getJson } from "../data/http";
import type { Resource } from "../data/resource";
import { incidentPath } from "../shell/address";
import { Capped } from "../ui/capped";
import { Link } from "../ui/link";
import { Prose } from "../ui/prose";
import { Problem } from "../ui/states";
import { StateTag } from "./labels";
import { IncidentRows, LoadMore } from "./lists";
import { RecoveryPart } from "./recovery";
import { useLive, usePages } from "./requests";
import type { Incident } from "./types";

const MOST_SHOWN = 20;
const FIRST_SHOWN = 4;

/** For a run's page, whose verdict already has the incident's title. */
const AIMS: Record<Incident["kind"], string> = {
  fault: "Hold out",
  failure: "Retry",
  wait: "Reschedule",
  release: "Release",
};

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
  const latest = request.data.find(({ recovery }) => recovery);
  return (
    <section class="card incident" aria-label="Incidents">
      <Capped items={request.data} cap={FIRST_SHOWN} noun="incidents" class="rows history incident-rows">
        {({ id, kind, state, target, plan, why }) => (
          <li key={id}>
            <StateTag state={state} />
            <p class="dotted">
              <Link to={incidentPath(id)}>
                {AIMS[kind]} {target}
              </Link>
              <span class="muted">
                <Prose text={(state === "proposed" || state === "done" ? plan.summary : why) ?? state} sentence />
              </span>
            </p>
          </li>
        )}
      </Capped>
      {latest?.recovery && <RecoveryPart recovery={latest.recovery} run={latest.follow_up_run} />}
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
