// Usage: node scripts/screenshots.mjs [FOLDER]. Takes the README's pictures from `inquest serve --demo`.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drawn, launchChromium } from "../tests/support/chromium.mjs";
import { Inquest, pickSamples } from "../tests/support/inquest.mjs";

const folder = process.argv[2] ?? fileURLToPath(new URL("../../docs/images", import.meta.url));
const demo = new Inquest();
// Subpixel text shows coloured fringes once a picture is scaled.
const browser = await launchChromium("--disable-lcd-text");

async function shoot(name, path, { height, colorScheme = "light", prepare }) {
  const page = await browser.newPage({ viewport: { width: 1440, height }, colorScheme });
  await page.goto(demo.origin + path);
  await drawn(page);
  await prepare?.(page);
  await page.screenshot({ path: join(folder, `${name}.png`) });
  await page.close();
}

async function pointAtTheOutlier(page) {
  const chart = page.locator("[data-metric^=gpu]:has(.outlier)").first();
  await page
    .locator("[data-metric^=gpu]")
    .first()
    .evaluate((first) => scrollBy(0, first.getBoundingClientRect().top - 84));
  const row = await chart.locator(".heat-outlier").boundingBox();
  await page.mouse.move(row.x + row.width * 0.6, row.y + row.height / 2);
  await page.getByRole("tooltip").waitFor();
}

try {
  await demo.serve("--demo");
  const { broken, slowed } = await pickSamples(demo);
  await shoot("runs", "/", { height: 720 });
  await shoot("run", `/runs/${broken.id}`, { height: 1334 });
  await shoot("fleet", "/fleet", { height: 1020 });
  await shoot("incidents", "/incidents", { height: 1100 });
  await shoot("heat-map", `/runs/${slowed.id}`, { height: 726, colorScheme: "dark", prepare: pointAtTheOutlier });
} finally {
  await Promise.all([browser.close(), demo.stop()]);
}
