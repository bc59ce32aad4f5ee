"""Writes tests/released/VERSION for the built program. README.md beside it says when, and how."""

import gzip
import json
import re
import shutil
import socket
import tempfile
from pathlib import Path

from program import ROOT, run
from readings import READERS
from specimens import write_specimens
from surface import PROGRAM, surface

from tools.manual.keys import setting_keys

# A key gets the first that it takes, unless its last word says what a later version may well insist on.
VALUES = ["example", "/example", "5m", "2", "true", "observe", "never", "slurm", "[]"]
VALUE_BY_LAST_WORD = {
    "url": "http://example.com",
    "listen": "127.0.0.1:9876",
    "addresses": "[127.0.0.1]",
    **dict.fromkeys(["file", "dir", "certificate", "root"], "/example"),
}
NESTED_VALUES = {
    "schema": "inquest.config/v1",
    "rules": "[]",
    "check.grades": "{nvlink: warning}",
    "check.site": "[{name: a, command: [/a], timeout: 5s, transient: true}, {name: b, file: /b, max_age: 7d}]",
    "hook.causes": "{gpu_lost: act}",
    "nodes": "[{hosts: 'gpu[1-2]', feature: h100, root: /, check: {gpus: 8}, hook: {mode: act}}]",
    "policy.rules": "[{mode: act, causes: [hardware, gpu_oom], namespaces: [ml], partitions: [gpu]}]",
    "prometheus.series": "[{name: a, query: up, unit: seconds}]",
    "serve.links": "[{name: a, url: 'http://example.com/{node}'}]",
    "serve.tokens": "[{name: a, token_file: /a, scope: act, namespaces: [ml], user: ann}]",
}


def settings_file(scratch):
    """Every key, with a value that it takes."""
    lines = []
    for key in (key for key in setting_keys(PROGRAM) if "[]" not in key):
        given = NESTED_VALUES.get(key) or VALUE_BY_LAST_WORD.get(re.split("[._]", key)[-1])
        for value in [given] if given else VALUES:
            (scratch / "trial.yaml").write_text("\n".join([*lines, f"{key}: {value}"]))
            if run("config", "check", scratch / "trial.yaml").returncode == 0:
                lines.append(f"{key}: {value}")
                break
        else:
            raise SystemExit(f"{key} takes none of the values here; add one")
    return "\n".join(lines) + "\n"


def blank_boot_id(folder):
    """A recording notes it, to tell whether its recorder lives. Its length stays, since the store has the sizes."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_bytes().strip()
    for events in folder.rglob("events.jsonl"):
        events.write_bytes(events.read_bytes().replace(boot, re.sub(rb"\w", b"0", boot)))


def refuse_traces(folder, scratch):
    paths, host = f"{re.escape(str(scratch))}|{re.escape(str(ROOT))}", re.escape(socket.gethostname())
    trace = re.compile(rf"{paths}|(?<![\w.-]){host}(?![\w-])")
    for path in (path for path in folder.rglob("*") if path.is_file()):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for text in re.findall(rb"[ -~]{8,}", data):
            if found := trace.search(text.decode()):
                raise SystemExit(f"{path.relative_to(folder)} names this machine: {found[0]} in {text[:200]}")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def fresh(purpose):
            return Path(tempfile.mkdtemp(prefix=purpose, dir=scratch))

        folder = scratch / "version"
        stored = folder / "stored"
        metrics = write_specimens(stored, fresh("writing"))
        blank_boot_id(stored)
        (stored / "config.yaml").write_text(settings_file(scratch))
        (folder / "surface.txt").write_text("\n".join(sorted(surface(stored, metrics, fresh("surface")))) + "\n")
        readings = {thing: read(stored, fresh(thing)) for thing, read in READERS.items()}
        (folder / "readings.json").write_text(json.dumps(readings, indent=1) + "\n")
        refuse_traces(folder, scratch)
        released = Path(__file__).parent / PROGRAM.version()
        shutil.rmtree(released, ignore_errors=True)
        shutil.copytree(folder, released)
        print(f"Wrote {released}")


if __name__ == "__main__":
    main()
