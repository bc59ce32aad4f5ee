import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import {
  browse,
  button,
  drag,
  eventually,
  heading,
  isOnScreen,
  onOwn,
  parameter,
  runPath,
  session,
} from "../support/session.mjs";

const HOSTILE = "</script><img src=x onerror=window.hacked=1><!--";

/** Records a run that fails with markup in its name, its parameters, its output and its error. */
async function recordHostileRun() {
  const script = `printf '\\033[31m%s\\033[0m\\n' "$TEXT"; seq 300; sleep 6; echo "ValueError: $TEXT"; exit 1`;
  const { ended } = session.own.record(HOSTILE, script, {
    flags: ["--param", `note=${HOSTILE}`],
    environment: { TEXT: HOSTILE },
  });
  assert.equal((await ended).status, 1);
  return eventually(async () => {
    const run = (await session.own.runs("state=failed")).find(({ label }) => label === HOSTILE);
    assert.ok(run);
    return run;
  });
}

async function keepsMarkupAsText(page) {
  await heading(page, HOSTILE).waitFor();
  await page.locator(".evidence li", { hasText: "ValueError" }).getByRole("link").click();
  const cited = page.locator(".log-line[aria-current] .log-text");
  await isOnScreen(cited);
  assert.equal(await cited.innerText(), `ValueError: ${HOSTILE}`);
  await page.getByLabel("Search logs").fill("<IMG");
  await page.locator("mark").first().waitFor();
  await page.getByLabel("Log", { exact: true }).selectOption({ index: 1 });
  await eventually(async () =>
    assert.deepEqual(await page.locator(".log-text").allInnerTexts(), [HOSTILE, `ValueError: ${HOSTILE}`]),
  );
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
}

export function ownRunTests() {
  let hostile;
  const hostileRun = () => {
    hostile ??= recordHostileRun();
    return hostile;
  };

  it("need the token", () =>
    browse(`${session.own.origin}/`, { refusals: true }, async (page) => {
      await page.getByLabel("Token").fill("wrong");
      await button(page, "Sign in").click();
      await page.getByText("does not accept that token").waitFor();
      await page.getByLabel("Token").fill(session.own.token);
      await button(page, "Sign in").click();
      await heading(page, "Runs").waitFor();
    }));

  it("appear as they start, and are followed until they end", () =>
    onOwn("/", async (page) => {
      assert.equal(parameter(page, "token"), null);
      await page.getByText("inquest run -- python train.py").waitFor();
      assert.equal(await page.getByText("Sample data").count(), 0);

      const { child, ended } = session.own.record("live-run", "echo first; cat");
      await page.getByRole("link", { name: "live-run" }).click();
      await page.locator(".run-header").getByText("Running").waitFor();
      await page.getByText("Following").waitFor();
      child.stdin.write("second\n");
      await page.locator(".log-pane").getByText("second").waitFor();
      child.stdin.end("third\n");
      await ended;
      await page.locator(".run-header").getByText("Succeeded").waitFor();
      await eventually(async () =>
        assert.deepEqual(await page.locator(".log-text").allInnerTexts(), ["first", "second", "third"]),
      );
    }));

  it("keep their names and output as text, and say what was not measured", async () =>
    onOwn(runPath(await hostileRun()), async (page) => {
      await keepsMarkupAsText(page);
      const { absent } = await session.own.get(`${runPath(await hostileRun()).slice(1)}/series`);
      for (const { what, title } of absent) {
        assert.ok((await page.locator(".absent").innerText()).includes(title));
        assert.equal(await page.locator(`[data-metric="${what}"]`).count(), 0);
      }
      await page.getByRole("link", { name: "Runs", exact: true }).click();
      await page.getByRole("link", { name: HOSTILE }).waitFor();
    }));

  it("are listed a page at a time", async () => {
    for (let index = 0; index < 51; index++)
      await session.own.record(`sweep-${index}`, "true", { flags: ["--no-resources"] }).ended;
    await onOwn("/?q=sweep", async (page) => {
      await button(page, "Load more").click();
      await eventually(async () => assert.equal(await page.locator("[data-run]").count(), 51));
      assert.equal(await button(page, "Load more").count(), 0);
    });
  });

  it("are saved as one file that needs no server", async () => {
    const { status, stdout, stderr } = await session.own.start([
      "diagnose",
      `run/${(await hostileRun()).id}`,
      "--format",
      "html",
    ]).ended;
    assert.equal(status, 0, stderr);
    const file = join(session.own.folder, "run.html");
    writeFileSync(file, stdout);
    await browse(pathToFileURL(file).href, {}, async (page) => {
      const chart = page.locator("[data-metric]:has(canvas)").first();
      await drag(page, chart, 0.2, 0.5);
      await button(page, "Reset").click();
      await keepsMarkupAsText(page);
      assert.equal(await page.locator('a[href^="/"]').count(), 0);
    });
  });
}
