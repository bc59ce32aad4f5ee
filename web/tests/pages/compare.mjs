import assert from "node:assert/strict";
import { it } from "node:test";
import { button, drag, heading, onDemo, parameter, session } from "../support/session.mjs";

export function compareTests() {
  it("says first whether two runs are comparable, then overlays them", () =>
    onDemo("/compare", async (page) => {
      const { broken: a, slowed: b } = session.samples;
      await heading(page, "Choose two runs").waitFor();
      await page.getByLabel("Run A").selectOption(a.id);
      await page.getByLabel("Run B").selectOption(b.id);
      const comparison = await session.demo.get(`comparison?${new URLSearchParams({ a: a.id, b: b.id })}`);
      await page.getByLabel("Comparability").waitFor();
      const text = await page.locator("main").innerText();
      assert.ok(text.includes(comparison.comparability));
      assert.ok(text.indexOf(comparison.comparability) < text.indexOf(comparison.conclusion));
      for (const { title } of [...comparison.differences, ...comparison.throughput, ...comparison.usage]) {
        assert.ok(text.includes(title), title);
      }

      const loss = page.locator('[data-metric="loss"]');
      await loss.waitFor();
      assert.deepEqual(await loss.locator(".legend span").allInnerTexts(), [a.label, b.label]);
      await drag(page, loss, 0.1, 0.3);
      assert.ok(Number(parameter(page, "to")) > Number(parameter(page, "from")));
      await button(page, "Swap").click();
      assert.deepEqual([parameter(page, "a"), parameter(page, "b")], [b.id, a.id]);
    }));
}
