import assert from "node:assert/strict";
import { it } from "node:test";
import { heading, onDemo, runPath, session, showsRuns } from "../support/session.mjs";

export function placeTests() {
  it("lead from a verdict to the node, to the device, and back to the run", () =>
    onDemo(runPath(session.samples.broken), async (page) => {
      const { label, verdict } = session.samples.broken;
      await page.getByLabel("Verdict").getByRole("link", { name: verdict.node, exact: true }).click();
      await heading(page, verdict.node).waitFor();
      await showsRuns(page, await session.demo.runs(`node=${verdict.node}`));
      const history = page.getByLabel("Health history");
      assert.match(await history.innerText(), /Fault/);

      await page.getByLabel("Devices").getByTitle(verdict.device.uuid).click();
      assert.ok((await page.getByLabel("Identity").innerText()).includes(verdict.device.pci));
      await page.reload();
      await showsRuns(page, await session.demo.runs(`device=${verdict.device.uuid}`));
      await history
        .locator(`a[href="${runPath(session.samples.broken)}"]`)
        .first()
        .click();
      await heading(page, label).waitFor();
    }));
}
