import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const binary = resolve(root, process.env.INQUEST_TEST_BINARY ?? "build/inquest");

/** The real binary with a state folder of its own, and an environment that leads to no cluster. */
export class Inquest {
  folder = mkdtempSync(join(tmpdir(), "inquest-web-"));
  #children = [];

  /** `ended` gives the exit status and standard output. */
  start(args, environment = {}) {
    const child = spawn(binary, args, {
      cwd: this.folder,
      env: {
        PATH: process.env.PATH,
        TMPDIR: this.folder,
        INQUEST_STATE_DIR: join(this.folder, "state"),
        SLURM_CONF: "/dev/null",
        ...environment,
      },
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    const started = { child, output, ended: once(child, "close").then(([status]) => ({ status, ...output })) };
    this.#children.push(started);
    return started;
  }

  record(name, script, { flags = [], environment } = {}) {
    return this.start(["run", "--name", name, ...flags, "--", "sh", "-c", script], environment);
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  }

  /** A kubeconfig whose server is a closed port on loopback. */
  emptyCluster() {
    const config = {
      "current-context": "c",
      contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
      clusters: [{ name: "c", cluster: { server: "http://127.0.0.1:1" } }],
      users: [{ name: "u", user: {} }],
    };
    return this.write("kubeconfig", JSON.stringify(config));
  }

  /** Each is the arguments of tests/seeded_incidents.py, and replaces any incident of its name. */
  seedIncidents(...incidents) {
    const script = join(root, "tests/seeded_incidents.py");
    execFileSync("python3", [script, join(this.folder, "state"), JSON.stringify(incidents)], { timeout: 60_000 });
  }

  async serve(...flags) {
    const { child, output, ended } = this.start(["serve", "--listen", "127.0.0.1:0", ...flags]);
    const printed = new Promise((found) => {
      const look = () => {
        const match = `${output.stdout}\n${output.stderr}`.match(/http:\/\/(127\.0\.0\.1|localhost):\d+\S*(?=\s)/);
        if (match) found(new URL(match[0]));
      };
      child.stdout.on("data", look);
      child.stderr.on("data", look);
    });
    const url = await Promise.race([printed, ended.then(() => null)]);
    if (!url) throw new Error(`inquest serve ended: ${output.stderr}`);
    this.origin = url.origin;
    this.token = url.searchParams.get("token");
    return this;
  }

  async get(path) {
    const headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
    const response = await fetch(`${this.origin}/api/v1/${path}`, { headers });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }

  async runs(query = "") {
    return (await this.get(`runs?${query}`)).runs;
  }

  async stop() {
    for (const { child } of this.#children) child.kill();
    await Promise.allSettled(this.#children.map(({ ended }) => ended));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** The sample runs that show each feature, chosen by what they hold so that the samples are free to change. */
export async function pickSamples(demo) {
  const runs = await demo.runs();
  const largest = (wanted) => runs.filter(wanted).sort((a, b) => b.device_count - a.device_count)[0];
  return {
    runs,
    broken: largest((run) => run.verdict?.domain === "hardware" && run.verdict.device),
    slowed: largest((run) => run.slowdowns > 0),
  };
}
