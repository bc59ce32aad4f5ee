import assert from "node:assert/strict";
import { after, before, it } from "node:test";
import { Inquest } from "../support/inquest.mjs";
import { browse, button, eventually, heading, onDemo, runPath, session } from "../support/session.mjs";

const HOSTILE = "</script><img src=x onerror=window.hacked=1><!--";
const OPERATOR = "the-token-that-may-act";
const READER = "the-token-that-only-reads";

export function incidentTests() {
  const site = new Inquest();
  const onSite = (token, path, action, options = {}) => browse(`${site.origin}${path}?token=${token}`, options, action);
  const card = (page, id) => page.locator(`[data-incident="${id}"]`);
  const journal = (page) => page.getByRole("region", { name: "Journal" });

  before(async () => {
    const tokens = [{ token: OPERATOR, scope: "act", name: "on-call" }, { token: READER }];
    await site.serve("--config", site.write("server.yaml", JSON.stringify({ serve: { tokens } })));
    site.token = READER;
  });
  after(() => site.stop());

  it("show a proposal's commands and changes, and the demo lets nobody decide", () =>
    onDemo("/incidents", async (page) => {
      const [{ id, plan }] = (await session.demo.get("incidents?state=proposed")).incidents;
      assert.deepEqual(
        await card(page, id).locator(".command code").allInnerTexts(),
        plan.steps.map(({ command }) => command),
      );
      assert.deepEqual(await card(page, id).locator("ins").allInnerTexts(), [plan.changes[0].to]);
      assert.equal(await page.getByRole("button", { name: /Approve|Reject|Pause/ }).count(), 0);
      await journal(page).getByText("approved by sample-admin").first().waitFor();
      await page.getByLabel("State").selectOption("proposed");
      await eventually(async () => assert.equal(await page.locator("[data-row]").count(), 1));
    }));

  it("show the recovery on the pages of the failed run and of its follow-up", async () => {
    const recovered = (await session.demo.get("incidents")).incidents.find(({ recovery }) => recovery);
    await onDemo(runPath({ id: recovered.run }), async (page) => {
      const recovery = page.getByRole("region", { name: "Recovery" });
      assert.match(await recovery.innerText(), /Recovered.*Placement.*Resumption.*Progress.*Time lost\s+8m/s);
      await recovery.getByRole("link", { name: recovered.recovery.follow_up }).click();
      await heading(page, "long-context-retry").waitFor();
      await page.getByRole("link", { name: `Retry ${recovered.target}` }).click();
      await journal(page).getByText("Approved", { exact: true }).waitFor();
    });
  });

  it("are approved and rejected, and the journal says by whom", async () => {
    site.seedIncidents({ name: "wanted" }, { name: "unwanted" });
    await onSite(OPERATOR, "/incidents", async (page) => {
      for (const [id, verb] of [
        ["wanted", "Approve"],
        ["unwanted", "Reject"],
      ]) {
        await button(card(page, id), verb).click();
        assert.equal((await site.get(`incidents/${id}`)).state, "proposed");
        await button(page, `Yes, ${verb.toLowerCase()}`).click();
        await card(page, id).waitFor({ state: "detached" });
        const [entry] = (await site.get(`incidents/${id}`)).journal;
        assert.deepEqual([entry.action, entry.approver], [verb.toLowerCase(), "on-call"]);
      }
      await journal(page).locator("li", { hasText: "Approved" }).getByText("by on-call").first().waitFor();
      await page.locator('[data-row="unwanted"]').getByText("Rejected").waitFor();
    });
  });

  it("do not approve a plan that changed after it was shown", async () => {
    site.seedIncidents({ name: "shifting" });
    await onSite(OPERATOR, "/incidents/shifting", async (page) => {
      await button(page, "Approve").click();
      site.seedIncidents({ name: "shifting", action: "withdraw" });
      await page.getByText("The plan changed while this page was open").waitFor();
      assert.equal(await button(page, "Yes, approve").count(), 0);
    });
  });

  it("are paused, with a banner on every page and no switch for a reader", () =>
    onSite(OPERATOR, "/incidents", async (page) => {
      await button(page, "Pause all acting").click();
      await page.getByText("Paused by on-call").waitFor();
      site.seedIncidents({ name: "withheld" });
      await onSite(READER, "/", async (other) => {
        await other.getByText("Paused by on-call").waitFor();
        await other.getByRole("link", { name: "Incidents" }).click();
        await card(other, "withheld").getByText("but not decide on it").waitFor();
        assert.equal(await other.getByRole("button", { name: /Approve|Reject|pause/i }).count(), 0);
      });
      await button(page, "Unpause").click();
      await page.getByText("Paused by on-call").waitFor({ state: "detached" });
      assert.equal((await site.get("policy")).paused, false);
    }));

  it("keep markup as text", async () => {
    const step = { action: "create", subject: HOSTILE, why: HOSTILE, command: ["echo", HOSTILE], detail: HOSTILE };
    const changes = [{ what: HOSTILE, from: HOSTILE, to: HOSTILE }];
    const plan = { summary: HOSTILE, steps: [step], changes, notes: [`${HOSTILE}\n${HOSTILE}`] };
    site.seedIncidents({ name: "hostile", title: HOSTILE, target: HOSTILE, user: HOSTILE, plan });
    await onSite(OPERATOR, "/incidents/hostile", async (page) => {
      assert.deepEqual(await page.locator("h1, .incident h2, del, ins").allInnerTexts(), Array(4).fill(HOSTILE));
      await button(page, "Reject").click();
      await button(page, "Yes, reject").click();
      await journal(page).getByText(HOSTILE).first().waitFor();
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.evaluate(() => window.hacked), undefined);
    });
  });
}
