import assert from "node:assert/strict";
import { it } from "node:test";
import { button, isOnScreen, onDemo, parameter, runPath, session } from "../support/session.mjs";

const reportOf = (run) => session.demo.get(`${runPath(run).slice(1)}/report`);

export function verdictTests() {
  it("is on top, with commands to copy, the allocation and the bundle", () =>
    onDemo(
      runPath(session.samples.broken),
      async (page) => {
        const { verdict, actions } = await reportOf(session.samples.broken);
        await isOnScreen(page.getByRole("heading", { name: verdict.title }));
        assert.equal(await page.locator(".next-steps li").count(), actions.length);
        const command = page.locator(".command").first();
        await command.getByLabel("Copy").click();
        await page.getByLabel("Copied").waitFor();
        assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await command.innerText());
        assert.ok((await page.locator(".allocation li:has(.blamed)").innerText()).includes(verdict.node));
        const [download] = await Promise.all([
          page.waitForEvent("download"),
          page.getByRole("link", { name: "Bundle" }).click(),
        ]);
        assert.equal(await download.failure(), null);
      },
      { permissions: ["clipboard-read", "clipboard-write"] },
    ));

  it("opens each cited line, also from a shared address", () =>
    onDemo(runPath(session.samples.broken), async (page) => {
      const citations = await page.locator(".evidence a.citation").all();
      assert.ok(citations.length > 0);
      for (const citation of citations) {
        const [, source, line] = (await citation.getAttribute("title")).match(/^(.*):(\d+)$/);
        await citation.click();
        await isOnScreen(page.locator(`.log-line[aria-current][data-line="${line}"]`));
        assert.equal(await page.getByLabel("Log", { exact: true }).inputValue(), source);
      }
      await page.goto(`${page.url()}&shared`);
      await isOnScreen(page.locator(".log-line[aria-current]"));
    }));

  it("shades a slowdown, and zooms to it", () =>
    onDemo(runPath(session.samples.slowed), async (page) => {
      const [slowdown] = (await reportOf(session.samples.slowed)).slowdowns;
      assert.match(await page.getByLabel("Slowdowns").innerText(), /To confirm/);
      assert.ok(await page.locator("[data-metric] path[data-mark=slowdown]").first().getAttribute("d"));
      await button(page, "Show on the charts").first().click();
      assert.ok(parameter(page, "from") <= Date.parse(slowdown.from) / 1000);
      assert.ok(parameter(page, "to") > Date.parse(slowdown.from) / 1000);
    }));

  it("says why a run waits", () =>
    onDemo("/", async (page) => {
      // Only a scheduler makes a run wait, so a sample's answers are edited.
      const edit = (path, change) =>
        page.route(path, async (route) => route.fulfill({ json: change(await (await route.fetch()).json()) }));
      const steps = [{ name: "capacity", outcome: "cause", detail: "No node has 8 free GPUs" }];
      await edit("**/details", (details) => ({
        ...details,
        run: { ...details.run, state: "pending", start: null, end: null },
        logs: [],
      }));
      await edit("**/report", (report) => ({ ...report, run: { ...report.run, state: "pending" }, steps }));
      await edit("**/series?*", (series) => ({ ...series, charts: [] }));
      await page.goto(session.demo.origin + runPath(session.samples.broken));
      for (const text of ["Why it waits", steps[0].detail, "The run has not started", "The run has no output yet"]) {
        await page.getByText(text).waitFor();
      }
      await page.unrouteAll({ behavior: "wait" });
    }));

  it("may be missing without taking the page along", () =>
    onDemo(
      runPath(session.samples.slowed),
      async (page) => {
        await page.route("**/report", (route) => route.fulfill({ status: 503, json: { error: "it is too early" } }));
        await page.reload();
        await page.getByText("It is too early").waitFor();
        await page.locator("[data-metric] canvas").first().waitFor();
        await page.unrouteAll();
        await page.getByLabel("Slowdowns").waitFor();
      },
      { refusals: true },
    ));
}
