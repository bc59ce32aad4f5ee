import assert from "node:assert/strict";
import { it } from "node:test";
import { button, heading, onDemo, parameter, session, showsRuns } from "../support/session.mjs";

export function runListTests() {
  it("gives each verdict at a glance, and says that the runs are samples", () =>
    onDemo("/", async (page) => {
      const { runs, broken, slowed } = session.samples;
      await showsRuns(page, runs);
      const textOf = (run) => page.locator(`[data-run="${run.id}"]`).innerText();
      assert.ok((await textOf(broken)).includes(broken.verdict.title));
      assert.match(await textOf(slowed), /slowdown/);
      await page.getByText("Sample data.").waitFor();
    }));

  it("searches and filters, and keeps both in the address", () =>
    onDemo("/", async (page) => {
      const { runs, broken } = session.samples;
      const shows = async (query) => {
        const wanted = await session.demo.runs(new URLSearchParams(query));
        assert.ok(wanted.length > 0 && wanted.length < runs.length);
        await showsRuns(page, wanted);
      };
      await button(page, "Failed").click();
      await shows({ state: "failed" });
      await page.getByLabel("Cause").selectOption(broken.verdict.cause);
      await page.getByLabel("Time", { exact: true }).selectOption("30d");
      await page.reload();
      await shows({ state: "failed", cause: broken.verdict.cause });

      await page.getByLabel("Search runs").fill("no run is called this");
      await heading(page, "No run matches").waitFor();
      await button(page, "Clear the filters").click();
      await showsRuns(page, runs);

      await page.getByLabel("Search runs").fill(broken.label);
      await shows({ q: broken.label });
      assert.equal(parameter(page, "q"), broken.label);
      await page.goBack();
      await heading(page, "No run matches").waitFor();
      await button(page, "Clear the filters").click();

      await button(page, "Filters").click();
      await page.getByLabel("Project").fill(broken.project);
      await page.getByLabel("Node").fill(broken.verdict.node);
      await shows({ project: broken.project, node: broken.verdict.node });
    }));

  it("works from the keyboard alone", () =>
    onDemo("/", async (page) => {
      const [first, second] = session.samples.runs;
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      await press("?");
      await page.getByRole("dialog").waitFor();
      await press("Escape");
      await page.locator("dialog").waitFor({ state: "detached" });
      await press("/");
      assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Search runs");
      await press("Escape", "j", "j", "j", "k", "Enter");
      await heading(page, second.label).waitFor();
      await press("g");
      await showsRuns(page, session.samples.runs);
      await press("j", "x", "j", "x", "c");
      await page.getByLabel("Comparability").waitFor();
      assert.deepEqual([parameter(page, "a"), parameter(page, "b")], [first.id, second.id]);
    }));
}
