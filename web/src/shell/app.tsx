import { useMemo, useState } from "preact/hooks";
import type { SavedPage, Site } from "../api";
import { ComparePage } from "../compare/compare_page";
import { CLUSTER, getJson, needsSignIn, rootOf } from "../data/http";
import { type Resource, useResource } from "../data/resource";
import { servedRun } from "../data/run_source";
import { savedRun } from "../data/saved_page";
import { useStore } from "../data/store";
import { FleetPage } from "../fleet/fleet_page";
import { IncidentPage } from "../incidents/incident_page";
import { IncidentsPage } from "../incidents/incidents_page";
import { PausedBanner, usePolicy } from "../incidents/policy";
import type { Policy } from "../incidents/types";
import { PlacePage } from "../place/place_page";
import { RunPage } from "../run/run_page";
import { RunsPage } from "../runs/runs_page";
import { Icon } from "../ui/icon";
import { Link } from "../ui/link";
import { Empty } from "../ui/states";
import { navigate, useAddress } from "./address";
import { Help } from "./help";
import { useKeys } from "./keys";
import { usePage } from "./page";
import { SignIn } from "./sign_in";
import { theme, toggleTheme } from "./theme";

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function NotFound() {
  usePage("No such page", true);
  return (
    <Empty icon="search" title="No such page">
      <Link to="/">Go to the runs</Link>
    </Empty>
  );
}

function Route({ policy }: { policy: Resource<Policy> }) {
  const { pathname, searchParams } = useAddress();
  const [, kind, ...rest] = pathname.split("/");
  const name = decoded(rest.join("/"));
  const source = useMemo(() => servedRun(name), [name]);
  useKeys({ g: () => navigate("/"), f: () => navigate("/fleet"), i: () => navigate("/incidents") });
  if (kind === "" || (kind === "runs" && !name)) return <RunsPage />;
  if (kind === "runs") return <RunPage key={name} source={source} />;
  if (kind === "incidents") return name ? <IncidentPage key={name} id={name} /> : <IncidentsPage policy={policy} />;
  if (kind === "fleet") return <FleetPage />;
  if (kind === "compare") return <ComparePage a={searchParams.get("a")} b={searchParams.get("b")} />;
  if ((kind === "nodes" || kind === "devices") && name) return <PlacePage key={pathname} kind={kind} name={name} />;
  return <NotFound />;
}

function ServedPages() {
  const policy = usePolicy();
  return (
    <>
      <PausedBanner policy={policy.data} />
      <Route policy={policy} />
    </>
  );
}

function ClusterPicker({ clusters }: { clusters: string[] }) {
  return (
    <select
      aria-label="Cluster"
      value={CLUSTER}
      onChange={(event) => location.assign(`${rootOf(event.currentTarget.value)}/`)}
    >
      <option value="">Main cluster</option>
      {clusters.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

function DemoBanner() {
  return (
    <p class="demo-banner">
      <strong>Sample data.</strong> These runs and incidents are made up. Record your own with{" "}
      <code>inquest run -- COMMAND</code>
    </p>
  );
}

export function App({ saved }: { saved: SavedPage | null }) {
  const [helping, setHelping] = useState(false);
  const locked = useStore(needsSignIn);
  const dark = useStore(theme) === "dark";
  const { pathname } = useAddress();
  const source = useMemo(() => saved && savedRun(saved), [saved]);
  useKeys({ "?": () => setHelping(true), t: toggleTheme });
  const site = useResource("site", async (signal) => (saved ? null : getJson<Site>("site", {}, signal))).data;
  const comparing = pathname === "/compare";
  return (
    <>
      {site?.demo && <DemoBanner />}
      <header class="top-bar">
        <Link to="/" class="brand">
          <span class="logo">
            <Icon name="pulse" />
          </span>
          inquest
        </Link>
        {saved && <span class="tag">Saved report</span>}
        {!saved && !locked && (
          <nav aria-label="Pages">
            <Link to="/" current={pathname === "/" || pathname.startsWith("/runs")}>
              Runs
            </Link>
            <Link to="/fleet" current={pathname === "/fleet"}>
              Fleet
            </Link>
            <Link to="/incidents" current={pathname.startsWith("/incidents")}>
              Incidents
            </Link>
            <Link to="/compare" current={comparing}>
              Compare
            </Link>
          </nav>
        )}
        {site && site.clusters.length > 0 && <ClusterPicker clusters={site.clusters} />}
        <span class="zone push">Times in UTC</span>
        <button
          type="button"
          class="quiet"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts (?)"
          onClick={() => setHelping(true)}
        >
          <Icon name="keyboard" />
        </button>
        <button type="button" class="quiet" aria-label="Switch theme" title="Switch theme (t)" onClick={toggleTheme}>
          <Icon name={dark ? "sun" : "moon"} />
        </button>
      </header>
      <main>{source ? <RunPage source={source} /> : locked ? <SignIn /> : <ServedPages />}</main>
      {helping && <Help onClose={() => setHelping(false)} />}
    </>
  );
}
