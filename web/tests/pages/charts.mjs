import assert from "node:assert/strict";
import { it } from "node:test";
import { button, drag, isOnScreen, onDemo, parameter, pointsOn, runPath, session } from "../support/session.mjs";

const seriesOf = (run) => session.demo.get(`${runPath(run).slice(1)}/series?points=400`);
const chartOf = (page, metric) => page.locator(`[data-metric="${metric}"]`);
const zoomOf = (page) => [Number(parameter(page, "from")), Number(parameter(page, "to"))];

function coloursIn(canvas) {
  return canvas.evaluate((element) => {
    const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
}

export function chartTests() {
  it("are drawn as they come into view, with their scope, marks and one cursor", () =>
    onDemo(runPath(session.samples.broken), async (page) => {
      const charts = page.locator("[data-metric]");
      assert.equal(await charts.count(), (await seriesOf(session.samples.broken)).charts.length);
      assert.ok((await coloursIn(charts.first().locator(".uplot canvas"))) > 20);
      assert.equal(await charts.last().locator("canvas").count(), 0);
      assert.match(await chartOf(page, "gpu_utilization").innerText(), /whole device/);
      assert.ok(await charts.first().locator("path[data-mark=fault]").getAttribute("d"));

      const at = await pointsOn(charts.last());
      await page.mouse.move(...at(0.5));
      await page.getByRole("tooltip").waitFor();
      const cursors = await page.locator(".cursor").evaluateAll((all) => all.map(({ style }) => style.left));
      assert.ok(cursors.length > 3);
      assert.equal(new Set(cursors).size, 1);
    }));

  it("zoom by a drag and by keys, and fetch the finer samples", () =>
    onDemo(runPath(session.samples.slowed), async (page) => {
      const { from, step, points } = await seriesOf(session.samples.slowed);
      const span = step * points;
      const [request] = await Promise.all([
        page.waitForRequest(/series\?from=/),
        drag(page, chartOf(page, "loss"), 0.25, 0.5),
      ]);
      const [start, end] = zoomOf(page);
      assert.ok(Math.abs(start - (from + span / 4)) < span / 100 && Math.abs(end - (from + span / 2)) < span / 100);
      assert.equal(new URL(request.url()).searchParams.get("from"), String(start));

      await page.keyboard.press("ArrowRight");
      assert.ok(zoomOf(page)[0] > start);
      await page.keyboard.press("+");
      assert.ok(zoomOf(page)[1] - zoomOf(page)[0] < (end - start) * 0.6);
      await page.keyboard.press("0");
      assert.equal(parameter(page, "from"), null);
      await page.goBack();
      await button(page, "Reset").click();
      assert.equal(parameter(page, "from"), null);
    }));

  it("open the log at the time of a click", () =>
    onDemo(runPath(session.samples.slowed), async (page) => {
      const at = await pointsOn(chartOf(page, "loss"));
      await page.mouse.click(...at(0.4));
      const line = page.locator(".log-line[aria-current]");
      await isOnScreen(line);
      const clicked = new Date(parameter(page, "time") * 1000);
      const shown = new Date(`${clicked.toISOString().slice(0, 11)}${await line.locator("time").innerText()}Z`);
      const apart = Math.abs(shown - clicked) / 1000;
      assert.ok(Math.min(apart, 86400 - apart) < 600, `${shown} is far from ${clicked}`);
    }));

  it("show many GPUs as a heat map, and lead to the outlier's page", async () => {
    const hasOutlier = ({ heat, outlier, members }) => heat && outlier !== null && members[outlier].device;
    let run;
    let chart;
    for (run of session.samples.runs.filter(({ device_count }) => device_count > 8)) {
      chart = (await seriesOf(run)).charts.find(hasOutlier);
      if (chart) break;
    }
    assert.ok(chart, "no sample has a heat map with an outlier");
    await onDemo(runPath(run), async (page) => {
      const figure = chartOf(page, chart.metric);
      const outlier = chart.members[chart.outlier];
      const at = await pointsOn(figure);
      assert.ok((await coloursIn(figure.locator(".heat-cells canvas"))) > 3);
      await figure.locator(".heat-outlier").waitFor();
      await page.mouse.move(at(0.5)[0], (await figure.locator(".heat-cells").boundingBox()).y + 1);
      await page.getByRole("tooltip").getByText(chart.members[0].label).first().waitFor();
      await figure.getByRole("link", { name: outlier.label }).click();
      await page.getByLabel("Identity").waitFor();
      assert.ok(decodeURIComponent(page.url()).endsWith(`/devices/${outlier.device}`));
    });
  });
}
