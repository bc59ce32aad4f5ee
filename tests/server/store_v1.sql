-- A store as version 1 wrote it, with one run.
CREATE TABLE runs (
  number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, cluster TEXT NOT NULL, scheduler TEXT NOT NULL,
  namespace TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, user TEXT NOT NULL, created INTEGER NOT NULL,
  state TEXT NOT NULL, ended INTEGER, revision INTEGER NOT NULL DEFAULT 0, final INTEGER NOT NULL DEFAULT 0,
  announced_revision INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0,
  due INTEGER, stirs INTEGER NOT NULL DEFAULT 0, troubled INTEGER NOT NULL DEFAULT 0,
  logs_wanted INTEGER NOT NULL DEFAULT 0, summary TEXT, volumes TEXT, root TEXT);
CREATE INDEX runs_by_name ON runs (name);
CREATE INDEX runs_by_due ON runs (due, troubled, id) WHERE due IS NOT NULL;
CREATE INDEX runs_by_end ON runs (ended) WHERE ended IS NOT NULL;
CREATE TABLE pods (
  uid TEXT PRIMARY KEY, run TEXT NOT NULL, namespace TEXT NOT NULL, name TEXT NOT NULL, node TEXT NOT NULL,
  program TEXT NOT NULL, created INTEGER, ended INTEGER, gone INTEGER NOT NULL, health_changes TEXT, with_health TEXT, object TEXT NOT NULL);
CREATE INDEX pods_by_run ON pods (run, ended, created);
CREATE INDEX pods_by_name ON pods (name, run);
CREATE INDEX pods_by_node ON pods (node, ended, run);
CREATE INDEX pods_by_program ON pods (program, ended);
CREATE INDEX pods_present ON pods (namespace, uid) WHERE gone = 0;
CREATE TABLE wanted_logs (uid TEXT PRIMARY KEY, state TEXT NOT NULL, urgent INTEGER NOT NULL, taken INTEGER NOT NULL DEFAULT 0);
CREATE INDEX wanted_logs_by_state ON wanted_logs (state, urgent);
CREATE TABLE objects (
  kind TEXT NOT NULL, subject TEXT NOT NULL, uid TEXT NOT NULL, variant TEXT NOT NULL, seen INTEGER NOT NULL, object TEXT,
  UNIQUE (subject, kind, uid, variant));
CREATE INDEX objects_by_kind ON objects (kind, uid, seen);
CREATE TABLE cursors (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = 1;
INSERT INTO runs (id, cluster, scheduler, namespace, kind, name, user, created, state, root, summary)
VALUES ('old', 'lab', 'slurm', '', 'job', '7', 'ann', 0, 'failed', '{"nodes": ["gpu-9"]}', '{"verdict": {"domain": "hardware", "cause": "gpu_lost", "confidence": "confirmed", "title": "GPU fell off the bus", "summary": "The kernel reported for 0000:ab:00.0: Xid 79: GPU has fallen off the bus.", "explanation": "The driver can no longer reach the GPU over PCIe; power, heat, the slot or the board may be at fault. NVIDIA says to reboot the node.", "time": null, "rule": "xid.79", "rank": null, "ranks": [], "node": null, "pod": null, "device": {"uuid": null, "pci": "0000:ab:00.0", "index": null, "model": null, "driver_version": null, "parent_uuid": null, "dra": null}, "exception": null, "revision": 1, "final": true}}');
