"""A stand-in for Polyaxon's server, written from its API and source. It keeps the behaviour that can cost a user data."""

import contextlib
import copy
import datetime
import email
import io
import json
import re
import tarfile
import uuid

from served import stand_in

TOKEN = "a-token-of-polyaxon"
DONE = ("failed", "upstream_failed", "stopped", "skipped", "succeeded")
ROUTE = r"/(?:api/v1|streams/v1/(?P<space>[^/]+))/acme/vision/runs/(?P<uuid>\w+)/?(?P<rest>.*)"


def operation(run=None, inputs=(), **more):
    container = {"image": "trainer:3", "command": ["python", "train.py"]}
    container["resources"] = {"limits": {"nvidia.com/gpu": 1, "memory": "4Gi"}}
    run = {"kind": "job", "container": container} if run is None else run
    return {"version": 1.1, "kind": "operation", "component": {"inputs": list(inputs), "run": run}, **more}


def patched(current, patch, in_affinity=False):
    """The post_merge strategy: a list is added to, except deep inside one of Kubernetes' own objects."""
    if isinstance(current, dict) and isinstance(patch, dict):
        return current | {key: patched(current.get(key), patch[key], in_affinity or key == "affinity") for key in patch}
    if isinstance(current, list) and isinstance(patch, list) and not in_affinity:
        return current + [item for item in patch if item not in current]
    return patch


class Run:
    def __init__(self, spec, space="polyaxon", start=None, **fields):
        self.uuid, self.spec = uuid.uuid4().hex, spec
        self.target = f"polyaxon/acme/vision/{self.uuid}"
        self.clock = start or datetime.datetime(2026, 3, 14, 3, tzinfo=datetime.timezone.utc)
        self.conditions, self.lines, self.live_lines, self.resources, self.lineage = [], [], [], {}, {}
        self.files = {"outputs/model.pt": b"weights"}
        self.record = {"uuid": self.uuid, "name": "train", "user": "ada", "kind": "job", "runtime": "job"}
        self.record |= {"created_at": self.clock.isoformat(), "raw_content": json.dumps(spec) if spec else None}
        self.record |= {"outputs": {"loss": 2.3}, "meta_info": {"mine": 1}, "tags": ["mine"]}
        self.record |= {"settings": {"namespace": space, "artifacts_store": {"name": "store"}}, **fields}
        self.compile({})
        self.become("created")

    def compile(self, override):
        """Always from the submitted Polyaxonfile, so an earlier override is lost."""
        whole = patched(copy.deepcopy(self.spec or {}), override)
        self.params = {name: param["value"] for name, param in whole.get("params", {}).items()}
        self.compiled = {key: whole[key] for key in ("presets", "termination") if key in whole}
        self.compiled["run"] = patched(whole.get("component", {}).get("run"), whole.get("runPatch", {}))
        self.record["content"] = json.dumps(self.compiled)

    def tick(self, seconds=10):
        self.clock += datetime.timedelta(seconds=seconds)
        return self.clock.isoformat()

    def become(self, status, reason=None, message=None):
        self.record["status"] = status
        self.conditions.append(
            {
                "type": status,
                "status": "True",
                "reason": reason,
                "message": message,
                "last_transition_time": self.tick(),
            }
        )
        if status in DONE:
            self.lines, self.live_lines = self.lines + self.live_lines, []
        return self

    def say(self, *lines, node="gpu-a1", pod=None, container="polyaxon-main"):
        pod = pod or f"plx-operation-{self.uuid}-{sum(one['type'] == 'running' for one in self.conditions)}"
        for line in lines:
            self.live_lines.append(
                {"timestamp": self.tick(), "node": node, "pod": pod, "container": container, "value": line}
            )
        return self

    def train(self, steps, *last_words, node="gpu-a1"):
        self.become("running")
        for step in steps:
            self.say(f"step {step} loss 2.31", node=node)
            for name, value in {"cpu": 40, "memory": 61.5, "gpu_0_utilization": 97, "gpu_0_memory_used": 7e10}.items():
                self.resources.setdefault(name, ["step|timestamp|metric"]).append(f"|{self.clock}|{value}")
            if step % 100 == 0:
                self.say(f"Saving checkpoint to /ckpt/step-{step}.pt", node=node)
        if last_words:
            self.say(*last_words, node=node).become("failed", "BackoffLimitExceeded", "Job has reached the limit")
        return self

    def metadata(self):
        """Of its pods."""
        return {
            "labels": {"app.kubernetes.io/managed-by": "polyaxon", "operation.polyaxon.com/uuid": self.uuid},
            "annotations": {"operation.polyaxon.com/owner": "acme", "operation.polyaxon.com/project": "vision"},
        }

    def as_clone(self):
        """Only here does a UUID have dashes."""
        shown = {key: self.record[key] for key in ("name", "kind", "status", "runtime")}
        return shown | {"uuid": str(uuid.UUID(self.uuid)), "cloning_kind": "restart"}

    def bundle(self):
        return self.files[self.record["outputs"]["inquest_bundle"]]

    def update(self, body):
        for key in body.keys() & {"outputs", "meta_info", "tags"}:
            merges = body.get("merge") and body[key]
            joined = self.record[key] + body[key] if key == "tags" else self.record[key] | body[key]
            self.record[key] = joined if merges else body[key]

    def upload(self, kind, body):
        message = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body)
        parts = {part.get_param("name", header="content-disposition"): part for part in message.get_payload()}
        options, file = json.loads(parts["json"].get_payload()), parts["upload_file"]
        if options.get("connection") != "store" or ".." in options.get("path", ""):
            return 400, {"errors": "bad path or connection"}
        path = f"{options['path']}/{file.get_filename()}" if options.get("path") else ""
        if options.get("overwrite", True):
            self.files = {name: data for name, data in self.files.items() if not name.startswith(path)}
        if options.get("untar", True):
            with tarfile.open(fileobj=io.BytesIO(file.get_payload(decode=True))) as archive:
                self.files |= {f"{path}/{name}": b"" for name in archive.getnames()}
        else:
            self.files.setdefault(path, file.get_payload(decode=True))
        return 200, b""


class Polyaxon:
    def __init__(self):
        self.runs = {}
        # By the end of a route: a status to answer with instead of doing it, or after doing it.
        self.refuses, self.loses_answer = {}, {}

    def add(self, spec=None, **fields):
        run = Run(operation() if spec is None else spec, **fields)
        self.runs[run.uuid] = run
        return run

    def clones_of(self, run):
        return [one for one in self.runs.values() if one.record.get("original", {}).get("uuid") == run.uuid]

    def relaunch(self, run, how, body):
        override = json.loads(body.get("content", "{}"))
        if how == "restart":
            original = {"uuid": run.uuid, "kind": "restart"}
            fields = {"name": body.get("name", "train"), "meta_info": body.get("meta_info", {}), "outputs": {}}
            run = self.add(run.spec, start=run.clock, original=original, **fields)
        elif run.record["status"] not in DONE or run.record.get("original", {}).get("kind") == "cache":
            return 400, ["Cannot resume this run"]
        else:
            run.become("resuming")
        run.compile(override)
        return 201, run.record

    def read(self, run, rest, query):
        if rest == "logs":
            return {"logs": run.live_lines if "last_time" in query else run.lines, "last_file": None, "files": []}
        if rest == "resources":
            assert query["orient"] == "csv"
            return {"data": [{"name": name, "data": "\n".join(rows)} for name, rows in run.resources.items()]}
        if rest == "lineage/clones":
            return {"results": [one.as_clone() for one in self.clones_of(run)]}
        return {"": run.record, "statuses": {"status_conditions": run.conditions}}[rest]

    def write(self, call, run, rest, body):
        if rest == "artifact":
            return run.upload(call.headers["Content-Type"], body)
        if rest in ("resume", "restart"):
            return self.relaunch(run, rest, json.loads(body))
        if rest == "lineage/artifacts":
            run.lineage |= {entry["name"]: entry for entry in json.loads(body)["artifacts"]}
            return 201, b""
        assert (call.command, rest) == ("PATCH", "")
        run.update(json.loads(body))
        return 200, run.record

    def answer(self, call):
        body = call.rfile.read(int(call.headers.get("Content-Length", 0)))
        if call.headers["Authorization"] != f"Token {TOKEN}":
            return 401, {"detail": "Invalid token."}
        route = re.fullmatch(ROUTE, call.route)
        run = route and self.runs.get(route["uuid"])
        if not run or route["space"] not in (None, run.record["settings"]["namespace"]):
            return 404, {"detail": "Not found."}
        rest = route["rest"]
        if rest in self.refuses:
            return self.refuses[rest], {"detail": "Not now."}
        answer = (200, self.read(run, rest, call.query)) if call.command == "GET" else self.write(call, run, rest, body)
        return (self.loses_answer[rest], b"") if rest in self.loses_answer else answer

    def writes(self):
        return [(call.command, call.route.rsplit("/", 1)[1]) for call in self.calls if call.command != "GET"]


@contextlib.contextmanager
def fake_polyaxon():
    polyaxon = Polyaxon()
    with stand_in(polyaxon.answer) as service:
        polyaxon.url, polyaxon.calls = service.url, service.calls
        polyaxon.variables = {"POLYAXON_HOST": service.url, "POLYAXON_AUTH_TOKEN": TOKEN}
        yield polyaxon
