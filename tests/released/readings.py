"""What each stored thing gives when it is read.

A later version may word a verdict better, or find more. So of a diagnosis only the facts are taken, and of what is
stored as it stands, everything.
"""

import json
import shutil

from program import diagnose, run
from recorded import artifacts_of
from specimens import NODE, RUN, server_in


def read_bundle(stored, scratch):
    report = diagnose(stored / "bundle.tar.gz", "--bundle", scratch / "again.tar.gz")
    return {**facts_of(report), "evidence": artifacts_of(scratch / "again.tar.gz")}


def read_rules(stored, scratch):
    checked = printed("rules", "check", stored / "rules")
    listed = printed("rules", "list", "--rules", stored / "rules")["rules"]
    return {"check": checked, "rules": [rule for rule in listed if not rule["builtin"]]}


def read_recording(stored, scratch):
    variables = {"INQUEST_STATE_DIR": str(private_copy(stored / "user", scratch / "user"))}
    (row,) = printed("runs", "--since", "2000-01-01", env=variables)["runs"]
    report = diagnose(f"run/{RUN}", "--bundle", scratch / "again.tar.gz", env=variables)
    artifacts = artifacts_of(scratch / "again.tar.gz")
    series = artifacts["usage.json"]["series"]
    return {
        **facts_of(report),
        "listed": pick(row, "id", "name", "project", "recipe", "nodes"),
        "launch": artifacts["run.json"]["facts"],
        "logs": [text for source, text in artifacts.items() if source.endswith(".log") and "step" in text],
        "series": {
            f"{one['metric']} of {one.get('device', one.get('rank', NODE))}": extent_of(one["points"]) for one in series
        },
    }


def read_history(stored, scratch):
    written = (stored / "written").read_text().strip()
    return printed("history", "--at", written, env=node_variables(stored, scratch))


def read_journal(stored, scratch):
    return pick(printed("status", env=node_variables(stored, scratch)), "journal", "silences")


def read_store(stored, scratch):
    server = server_in(scratch)
    private_copy(stored / "server", server.state)
    with server:

        def get(path):
            status, body = server.call(f"/api/v1/{path}")
            assert status == 200, (path, body)
            return body

        (scratch / "served.tar.gz").write_bytes(get(f"runs/{RUN}/bundle"))
        charts = get(f"runs/{RUN}/series")["charts"]
        return {
            "runs": [pick(row, "id", "label", "project", "user", "state") for row in get("runs")["runs"]],
            "report": facts_of(get(f"runs/{RUN}/report")),
            "bundle": facts_of(diagnose(scratch / "served.tar.gz")),
            "log": get(f"runs/{RUN}/logs")["lines"],
            "charts": {chart["metric"]: [member["label"] for member in chart["members"]] for chart in charts},
            "node": [pick(entry, "time", "status", "device") for entry in get(f"nodes/{NODE}")["history"]],
            "attempts": get("suspects?since=2000-01-01T00:00:00Z")["attempts"],
            "incident": get("incidents/train"),
            "journal": get("journal")["entries"],
            "policy": pick(get("policy"), "paused", "paused_by"),
        }


READERS = {
    "bundle": read_bundle,
    "rules": read_rules,
    "recording": read_recording,
    "history": read_history,
    "journal": read_journal,
    "store": read_store,
}


def differences(then, now, path=""):
    """Where `now` lacks or alters something of `then`. It may have more fields, and fill in what was null."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{path}.{key} is gone" for key in then if key not in now]
        return gone + [line for key in then if key in now for line in differences(then[key], now[key], f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [line for index, old in enumerate(then) for line in differences(old, now[index], f"{path}[{index}]")]
    is_same = then == now and isinstance(then, bool) == isinstance(now, bool)
    return [] if then is None or is_same else [f"{path} was {json.dumps(then)}, and is {json.dumps(now)}"]


def printed(*arguments, **options):
    done = run(*arguments, "--format", "json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def pick(document, *keys):
    return {key: document[key] for key in keys}


def facts_of(report):
    return {
        "run": pick(report["run"], "id", "user", "state", "start", "end", "last_step"),
        "verdict": pick(report["verdict"], "domain", "cause", "time", "rank", "node", "device"),
    }


def extent_of(points):
    """This holds on any grid. A point is a bucket, a count, a mean, and the extremes if they differ."""
    values = [value for point in points for value in point[2:]]
    return {"samples": sum(point[1] for point in points), "least": min(values), "most": max(values)}


def private_copy(state, copy):
    """git keeps no modes, and reading may write."""
    shutil.copytree(state, copy, copy_function=shutil.copyfile)
    for path in [copy, *copy.rglob("*")]:
        path.chmod(0o700 if path.is_dir() else 0o600)
    return copy


def node_variables(stored, scratch):
    return {"INQUEST_STATE_DIR": str(private_copy(stored / "node", scratch / "node")), "INQUEST_NODE": NODE}
