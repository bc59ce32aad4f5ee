import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { drawn } from "../support/chromium.mjs";
import { button, heading, onDemo, runPath, session, showsRuns } from "../support/session.mjs";

export function shellTests() {
  it("follows the system's theme until the user picks one", () =>
    onDemo(
      "/",
      async (page) => {
        const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 64);
        assert.equal(await isDark(), true);
        await button(page, "Switch theme").click();
        await page.reload();
        assert.equal(await isDark(), false);
      },
      { colorScheme: "dark" },
    ));

  it("fits a window of 380 pixels", () =>
    onDemo(
      "/",
      async (page) => {
        const { broken, slowed } = session.samples;
        const paths = [
          "/",
          "/incidents",
          ...(await session.demo.get("incidents")).incidents.map(({ id }) => `/incidents/${id}`),
          ...[broken, slowed].map(runPath),
          `/compare?${new URLSearchParams({ a: broken.id, b: slowed.id })}`,
          `/nodes/${broken.verdict.node}`,
          `/devices/${broken.verdict.device.uuid}`,
        ];
        for (const path of paths) {
          await page.goto(session.demo.origin + path);
          await drawn(page);
          assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380, path);
        }
      },
      { viewport: { width: 380, height: 700 } },
    ));

  it("says what is missing, and recovers when the server is back", () =>
    onDemo(
      "/runs/none",
      async (page) => {
        await heading(page, "No such run").waitFor();
        await page.route("**/api/**", (route) => route.abort());
        await page.getByRole("link", { name: "Go to the runs" }).click();
        await page.getByText("The server does not answer").waitFor();
        await page.unrouteAll();
        await showsRuns(page, session.samples.runs);
      },
      { refusals: true },
    ));

  it("gives up on a server that never answers", () =>
    onDemo("/compare", async (page) => {
      await page.clock.install();
      await page.route("**/api/v1/fleet*", () => {});
      const asked = page.waitForRequest("**/api/v1/fleet*");
      await page.getByRole("link", { name: "Fleet" }).click();
      await asked;
      await page.clock.fastForward("02:01");
      await heading(page, "Could not load the fleet").waitFor();
    }));

  it("offers every cause of the report's schema as a filter", () =>
    onDemo("/", async (page) => {
      const schema = JSON.parse(readFileSync(new URL("../../../docs/schema/report.schema.json", import.meta.url)));
      const options = page.getByLabel("Cause").locator("optgroup option");
      const offered = await options.evaluateAll((all) => all.map(({ value }) => value));
      assert.deepEqual(offered.sort(), schema.$defs.cause.enum.sort());
    }));
}
