"""Servers that share their stores, and what a node or a wrapper would send them."""

import datetime
import json
import re
import uuid

from fake_node import require, wait_for
from recorded import Recorded
from served import READER, Server
from testbed.engines import running

RECORDER, NODE, ACTOR = "the-token-that-records", "the-token-of-node-one", "a-token-that-may-decide"
TOKENS = [
    {"token": READER},
    {"token": RECORDER, "scope": "record"},
    {"token": NODE, "scope": "report", "node": "n1"},
    {"token": ACTOR, "scope": "act"},
]
FAILING = "for n in $(seq 20); do echo \"step $n loss $((40 - n))\"; sleep 0.03; done; echo 'KeyError: 7'; exit 1"


def engine(kind, **options):
    require(kind.program, f"{kind.__name__} is missing; run scripts/test")
    return running(kind, **options)


def sharing(postgres=None, s3=None, series=None):
    """The settings for a store of its own on these engines."""
    name = f"t{uuid.uuid4().hex[:12]}"
    own = {"postgres": {"schema": name, "lease": "3s"}, "s3": {"prefix": name}, "series": {"keep_own": "1s"}}
    chosen = {"postgres": postgres, "s3": s3, "series": series}
    return {section: used.settings | own[section] for section, used in chosen.items() if used}


def replica(folder, settings, tokens=TOKENS, **serve):
    folder.mkdir(exist_ok=True)
    return Server(folder, tokens=tokens, serve={"interval": "200ms", **serve}, settings=settings)


def metric(server, name):
    found = re.search(rf"^inquest_server_{re.escape(name)} (\S+)$", server.call("/metrics")[1].decode(), re.M)
    return found and float(found[1])


def leader_among(*servers):
    (leader,) = wait_for(lambda: [server for server in servers if metric(server, "leader")])
    return leader


def record(server, folder, script=FAILING, *flags):
    """Sends a run, and gives its id once it is judged."""
    done = Recorded(folder, **server.client(RECORDER)).shell(script, "--interval", "100ms", *flags)
    name = re.search(r"recorded as run/(\S+)", done.stderr.decode())[1]
    wait_for(lambda: [run for run in server.runs(name=name) if run["end"]])
    return name


def views_of(server, run):
    """All that can be read of a run."""
    views = {
        view: server.call(f"/api/v1/runs/{run}/{view}") for view in ("details", "series", "logs", "report", "bundle")
    }
    assert {status for status, _ in views.values()} == {200}, views
    # It holds the time of asking.
    views["details"][1]["logs"] = [log for log in views["details"][1]["logs"] if log["source"] != "run.json"]
    return {view: body for view, (_, body) in views.items()}


def now():
    return datetime.datetime.now(datetime.timezone.utc).isoformat()


def start_of_part(run, **fields):
    start = {"schema": "inquest.part/v1", "kind": "start", "time": now(), "writer": "wrapper", "run": run, "node": "n1"}
    return json.dumps(start | fields).encode() + b"\n"


def node_report(node="n1"):
    files = [{"source": "snapshot.json", "text": json.dumps({"schema": "inquest.snapshot/v1"})}]
    look = {"schema": "inquest.evidence/v1", "node": node, "time": now(), "files": files}
    return {"schema": "inquest.node_report/v1", "look": look, "state": {"time": now()}}
