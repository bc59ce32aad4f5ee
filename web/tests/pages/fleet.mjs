import assert from "node:assert/strict";
import { it } from "node:test";
import { Inquest } from "../support/inquest.mjs";
import { browse, eventually, heading, onDemo, onOwn, parameter, session, showsRuns } from "../support/session.mjs";

export function fleetTests() {
  it("maps the nodes, and explains its suspect in counts", () =>
    onDemo("/", async (page) => {
      await page.keyboard.press("f");
      await heading(page, "Fleet").waitFor();
      await page.getByLabel("Period").selectOption("30d");
      assert.equal(parameter(page, "within"), "30d");
      const fleet = await session.demo.get("fleet?since=2020-01-01T00:00:00Z");
      const [{ node, counts }] = fleet.suspects;
      const suspects = page.getByLabel("Suspects");
      await suspects.getByText(`${counts.failures} of ${counts.attempts} attempts failed`).click();
      await suspects.getByRole("cell", { name: counts.by_recipe.rows[0].name, exact: true }).first().waitFor();
      const map = page.getByLabel("Nodes", { exact: true });
      assert.equal(await map.getByRole("link").count(), fleet.nodes.length);
      assert.ok((await page.getByLabel("Lost by node").innerText()).includes(node));
      await map.getByTitle(`${node}: Suspect`).click();
      await heading(page, node).waitFor();
    }));

  it("says so when it knows of nothing", () =>
    onOwn("/fleet?within=1h", async (page) => {
      await page.getByText("No node, device or driver is a suspect.").waitFor();
      await page.getByText("inquest holds nothing out.").waitFor();
    }));

  it("keeps a further cluster's pages apart, and links a run to the site's dashboard", async () => {
    const site = new Inquest();
    const links = [{ name: "Grafana", url: "https://grafana.example/d/x?var-node={node}" }];
    const lab = { serve: { schedulers: ["kubernetes"], links }, kubernetes: { kubeconfig: site.emptyCluster() } };
    const clusters = [{ name: "lab", config: site.write("lab.yaml", JSON.stringify(lab)) }];
    try {
      await site.serve("--config", site.write("main.yaml", JSON.stringify({ serve: { clusters } })));
      const environment = {
        INQUEST_SERVER_URL: `${site.origin}/clusters/lab?token=${site.token}`,
        INQUEST_STATE_DIR: `${site.folder}/elsewhere`,
      };
      await site.record("in the lab", "exit 1", { flags: ["--node", "n1"], environment }).ended;
      await browse(`${site.origin}/?token=${site.token}`, {}, async (page) => {
        await showsRuns(page, []);
        await page.getByLabel("Cluster", { exact: true }).selectOption("lab");
        await page.getByRole("link", { name: "in the lab" }).click();
        await page.reload();
        const href = await page.getByRole("link", { name: "Grafana" }).getAttribute("href");
        assert.equal(href, "https://grafana.example/d/x?var-node=n1");
        await page.getByRole("link", { name: "Fleet" }).click();
        await eventually(() => assert.equal(new URL(page.url()).pathname, "/clusters/lab/fleet"));
      });
    } finally {
      await site.stop();
    }
  });
}
