// Usage: node bench/draw_page.mjs URL. Prints the milliseconds from navigation until the page is painted, as JSON.
import { drawn, launchChromium } from "../tests/support/chromium.mjs";

const ROUNDS = 3;

const url = process.argv[2];
if (!url) {
  console.error("usage: node bench/draw_page.mjs URL");
  process.exit(2);
}

/** Runs in the page, so that the time leaves out the driver's own delays. */
function noteTheTime() {
  new MutationObserver(() => {
    window.drawnAt ??= performance.now();
  }).observe(document, { subtree: true, attributeFilter: ["data-drawn"] });
}

async function measure(browser) {
  // A page of its own has an empty cache.
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  await page.addInitScript(noteTheTime);
  await page.goto(url);
  await drawn(page);
  const problems = await page.locator("[role=alert], .sign-in").allInnerTexts();
  if (problems.length > 0) throw new Error(`the page did not load: ${problems.join(" ")}`);
  const round = {
    milliseconds: Math.round(await page.evaluate(() => window.drawnAt)),
    charts: await page.locator("[data-metric]").count(),
    painted: await page.locator("[data-metric]:has(canvas)").count(),
  };
  await page.close();
  return round;
}

const browser = await launchChromium();
try {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await measure(browser));
  const median = rounds.toSorted((a, b) => a.milliseconds - b.milliseconds)[Math.floor(ROUNDS / 2)];
  console.log(JSON.stringify({ ...median, rounds: rounds.map(({ milliseconds }) => milliseconds) }));
} finally {
  await browser.close();
}
