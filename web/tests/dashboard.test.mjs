// One process for all pages, so that they share one browser and their servers.
import { after, before, describe } from "node:test";
import { chartTests } from "./pages/charts.mjs";
import { compareTests } from "./pages/compare.mjs";
import { fleetTests } from "./pages/fleet.mjs";
import { incidentTests } from "./pages/incidents.mjs";
import { logTests } from "./pages/logs.mjs";
import { ownRunTests } from "./pages/own_runs.mjs";
import { placeTests } from "./pages/places.mjs";
import { runListTests } from "./pages/run_list.mjs";
import { shellTests } from "./pages/shell.mjs";
import { verdictTests } from "./pages/verdict.mjs";
import { session } from "./support/session.mjs";

describe("the dashboard", () => {
  before(() => session.start());
  after(() => session.stop());

  describe("the list of runs", runListTests);
  describe("a run's verdict", verdictTests);
  describe("a run's charts", chartTests);
  describe("a run's logs", logTests);
  describe("a comparison", compareTests);
  describe("nodes and devices", placeTests);
  describe("the fleet", fleetTests);
  describe("incidents", incidentTests);
  describe("every page", shellTests);
  describe("a user's own runs", ownRunTests);
});
