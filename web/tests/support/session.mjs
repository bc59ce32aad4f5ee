import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { drawn, launchChromium } from "./chromium.mjs";
import { Inquest, pickSamples } from "./inquest.mjs";

const PATIENCE_MILLISECONDS = 30_000;

/** What all tests share: a browser, a server of the sample runs, and a user's own server, which starts empty. */
export const session = {
  async start() {
    this.demo = new Inquest();
    this.own = new Inquest();
    this.browser = await launchChromium();
    await Promise.all([this.demo.serve("--demo"), this.own.serve()]);
    this.samples = await pickSamples(this.demo);
  },

  async stop() {
    await Promise.all([this.browser?.close(), this.demo.stop(), this.own.stop()]);
  },
};

/**
 * Runs `action` on a page, and fails if the page logs an error or asks another origin for anything.
 * `refusals` allows the errors that Chromium logs for a failed request.
 */
export async function browse(url, { refusals = false, ...options }, action) {
  const page = await session.browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const problems = [];
  const home = url.startsWith("file:") ? url : `${new URL(url).origin}/`;
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => {
    const refusal = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !(refusals && refusal))
      problems.push(`${message.text()} ${message.location().url}`);
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(home) && !request.url().startsWith("data:"))
      problems.push(`asked for ${request.url()}`);
  });
  try {
    await page.goto(url);
    await drawn(page);
    await action(page);
    assert.deepEqual(problems, []);
  } finally {
    await page.close();
  }
}

export const onDemo = (path, action, options = {}) => browse(session.demo.origin + path, options, action);

export function onOwn(path, action, options = {}) {
  const url = new URL(path, session.own.origin);
  url.searchParams.set("token", session.own.token);
  return browse(url.href, options, action);
}

/** Retries until `check` stops throwing. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export const runPath = (run) => `/runs/${encodeURIComponent(run.id)}`;
export const parameter = (page, name) => new URL(page.url()).searchParams.get(name);
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name, exact: true });

export function showsRuns(page, runs) {
  const shown = () => page.locator("[data-run]").evaluateAll((rows) => rows.map((row) => row.dataset.run));
  return eventually(async () =>
    assert.deepEqual(
      await shown(),
      runs.map(({ id }) => id),
    ),
  );
}

export function isOnScreen(locator) {
  return eventually(async () => {
    const visible = await locator.evaluate((element) => {
      const { left, top, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + 4, top + Math.min(4, height / 2)));
    });
    assert.ok(visible, "it is scrolled out of sight");
  });
}

/** Scrolls to a chart, and gives the point on screen at a share of its time axis. */
export async function pointsOn(chart) {
  await chart.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const box = await chart.locator(".time-area").boundingBox();
  return (share) => [box.x + box.width * share, box.y + box.height / 3];
}

export async function drag(page, chart, from, to) {
  const at = await pointsOn(chart);
  await page.mouse.move(...at(from));
  await page.mouse.down();
  await page.mouse.move(...at(to), { steps: 2 });
  await page.mouse.up();
}
