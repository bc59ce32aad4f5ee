import assert from "node:assert/strict";
import { it } from "node:test";
import { button, eventually, isOnScreen, onDemo, parameter, runPath, session } from "../support/session.mjs";

const numbersOn = (page) =>
  page.locator(".log-line").evaluateAll((lines) => lines.map(({ dataset }) => Number(dataset.line)));

async function showsMatches(page, query) {
  const path = `${runPath(session.samples.broken).slice(1)}/logs?${new URLSearchParams({ ...query, limit: 200 })}`;
  const { lines } = await session.demo.get(path);
  assert.ok(lines.length > 0);
  await eventually(async () =>
    assert.deepEqual(
      await numbersOn(page),
      lines.map(({ line }) => line),
    ),
  );
  return lines;
}

export function logTests() {
  it("are searched and filtered, and a match opens in its place", () =>
    onDemo(runPath(session.samples.broken), async (page) => {
      await page.keyboard.press("/");
      await page.keyboard.type("cuda");
      const [match] = await showsMatches(page, { q: "cuda" });
      assert.match(await page.locator("mark").first().innerText(), /^cuda$/i);
      await page.locator(".log-number").first().click();
      await isOnScreen(page.locator(`.log-line[aria-current][data-line="${match.line}"]`));
      assert.equal(parameter(page, "q"), null);

      const rank = String(session.samples.broken.verdict.rank);
      await page.getByLabel("Rank", { exact: true }).selectOption(rank);
      await showsMatches(page, { rank });
      await page.getByLabel("Search logs").fill("no line says this");
      await page.getByText("No line matches.").waitFor();
    }));

  it("page in both directions without a gap or a jolt", () =>
    onDemo(`${runPath(session.samples.broken)}?line=150`, async (page) => {
      const spans = (first, last) =>
        eventually(async () =>
          assert.deepEqual(
            await numbersOn(page),
            Array.from({ length: last - first + 1 }, (_, i) => first + i),
          ),
        );
      await spans(50, 249);
      await button(page, "Earlier lines").click();
      await spans(1, 249);
      await isOnScreen(page.locator('.log-line[data-line="50"]'));
      await button(page, "Later lines").click();
      await page.locator('.log-line[data-line="250"]').waitFor();
      await spans(1, (await numbersOn(page)).at(-1));
    }));
}
