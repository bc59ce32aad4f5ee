"""Incidents that are written straight into a server's store, for tests of who may see and decide on them."""

import contextlib
import json
import sqlite3
import sys
import time
from pathlib import Path


def seed_incident(state_dir, name, kind="failure", action="create", **fields):
    """A proposal, unless `state` says otherwise. It is not due, so the server leaves it until someone decides."""
    step = {"action": action, "subject": f"job/{name}-r1", "why": "it was preempted", "key": name, "result": "planned"}
    plan = {"target": f"job/{name}", "summary": f"Resubmit job/{name}.", "steps": [step]}
    body = {"id": name, "kind": kind, "scheduler": "kubernetes", "cause": "preempted", "state": "proposed"}
    body |= {"opened": "2026-03-14T03:00:00Z", "title": "Preempted", "target": f"job/{name}", "run": f"run-{name}"}
    body |= {"plan": plan, **fields}
    with contextlib.closing(sqlite3.connect(state_dir / "server/records.db", timeout=30)) as store, store:
        store.execute(
            "REPLACE INTO incidents (id, kind, opened, run, node, state, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (name, kind, time.time_ns() // 1000, body["run"], body.get("node", ""), body["state"], json.dumps(body)),
        )


def rights_of(server, token=None, **headers):
    """By each incident that the caller sees, whether they may decide on it."""
    headers = {key.replace("_", "-"): value for key, value in headers.items()}
    status, page = server.call("/api/v1/incidents", token, headers=headers)
    assert status == 200, page
    return {incident["id"]: incident["may_decide"] for incident in page["incidents"]}


# The dashboard's tests give a state folder, and a JSON list of the other arguments.
if __name__ == "__main__":
    for arguments in json.loads(sys.argv[2]):
        seed_incident(Path(sys.argv[1]), **arguments)
