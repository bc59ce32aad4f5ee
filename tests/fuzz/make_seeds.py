"""Usage: make_seeds.py FOLDER

Writes each fuzz target's first inputs to FOLDER/TARGET: the labelled cases, the examples, the rules and their samples,
the unit tests' texts, the files in seeds/TARGET, and the binary forms of some of those."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import pickle
import re
import struct
import sys
import tarfile
import zipfile
from pathlib import Path

OWN = Path(__file__).resolve().parent / "seeds"
ROOT = OWN.parents[2]
START_MILLISECONDS = 1_773_457_200_000  # 2026-03-14T03:00:00Z
LARGEST_SEED = 16_000


def inputs_in(path):
    """A file that ends in .lines has an input on each line, with Python's escapes."""
    if path.suffix != ".lines":
        return [path.read_bytes()]
    return [line.decode("unicode_escape").encode("latin-1") for line in path.read_bytes().splitlines()]


def joined(files):
    return b"\n".join(b"==> %s <==\n%s" % (name.encode(), text) for name, text in files.items())


def files_of(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != "expected.json")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def incidents(*patterns):
    return [files_of(folder) for pattern in patterns for folder in sorted(ROOT.glob(pattern)) if folder.is_dir()]


def samples_of(rule_file):
    quoted = re.findall(r"^        - '(.*)'$", rule_file.read_text(), re.MULTILINE)
    return [sample.replace("''", "'").encode() for sample in quoted]


def first_rule_of(rule_file):
    return "\n  - ".join(rule_file.read_text().split("\n  - ")[:2]).encode()


def yaml_blocks_of(page):
    return [block.encode() for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)]


def raw_strings_of(*folders):
    tests = [path for folder in folders for path in sorted(ROOT.glob(f"tests/{folder}/*_test.cc"))]
    return [found[1] for path in tests for found in re.findall(rb'R"(\w*)\((.*?)\)\1"', path.read_bytes(), re.DOTALL)]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    body = b"".join(parts)
    return varint(number << 3 | 2) + varint(len(body)) + body


def protobuf_answers():
    devices = field(2, field(1, b"nvidia.com/gpu"), field(2, b"GPU-1"))
    claim = field(5, field(4, field(2, b"gpu.nvidia.com"), field(3, b"gpu01"), field(4, b"gpu-0")))
    yield field(1, field(1, b"train"), field(2, b"ml"), field(3, devices, claim))
    yield field(1, field(3, field(1, field(2, b"\x18\x01")), field(3, b"\x09" + struct.pack("<d", 0.5))))


def unpacked_chunk(*series):
    out = b""
    for number, values in enumerate(series):
        words = [int.from_bytes(struct.pack("<f", value), "little") for value in values]
        changes = [struct.pack("<I", word ^ before) for word, before in zip(words, [0, *words], strict=False)]
        out += varint(number) + varint(len(values))
        out += varint(2 * START_MILLISECONDS) + varint(2000) * (len(values) - 1) + b"\x01" * len(values)
        out += b"".join(bytes(plane) for plane in zip(*changes, strict=True)) + bytes(8 * len(values))
    return out


def recording_with_series():
    chunk = unpacked_chunk([1.0] * 6 + [3.0] * 6, [90.0] * 12)
    start = START_MILLISECONDS * 1000
    binary = {
        "part-0/series.head-1": chunk,
        "part-0/series.data": chunk,
        "part-0/series.index": struct.pack("<qqQII", start, start + 12_000_000, 0, 4096, 0),
        "part-0/output-000000000001.index": struct.pack("<qIIqII", start, 0, 0, start + 5_000_000, 16, 1),
    }
    return joined(binary) + b"\n" + (OWN / "recording/two-parts.txt").read_bytes()


def archives(text):
    tar, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        entry = tarfile.TarInfo("logs/job.log")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
    packed = gzip.compress(text, mtime=0)
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("job.log.gz"), packed)
    stored_by_zstd = b"\x28\xb5\x2f\xfd\x20" + bytes([len(text)]) + (len(text) << 3 | 1).to_bytes(3, "little") + text
    small_tar = tar.getvalue()[:2048]
    yield from (small_tar, gzip.compress(small_tar, mtime=0), zipped.getvalue(), packed * 2, stored_by_zstd * 2)
    yield from (bz2.compress(text, 1) * 2, lzma.compress(text, preset=0) * 2)


def bundle(text):
    listed = {"path": "evidence/job.log", "source": "job.log", "sha256": hashlib.sha256(text).hexdigest(), "cut": True}
    manifest = {
        "schema": "inquest.bundle/v1",
        "now": "2026-03-14T03:00:00Z",
        "timezone": {"name": "UTC", "offset_minutes": 0, "given": False},
        "attempt": 1,
        "artifacts": [listed],
        "gaps": [{"what": "a", "why": "b", "command": None}],
    }
    files = {"manifest.json": json.dumps(manifest).encode(), listed["path"]: text}
    return joined({f"inquest-bundle/{name}": content for name, content in files.items()})


def usage_of_a_slow_rank():
    def series(metric, usual, slow, **key):
        points = [[at, 10, slow if 16 <= at < 26 else usual] for at in range(32)]
        return {
            "metric": metric,
            "scope": "device" if "device" in key else "run",
            "node": "n1",
            **key,
            "points": points,
        }

    all_series = [
        series("step_time", 1, 2, rank=0),
        series("phase.data", 0.1, 0.4, rank=0),
        series("phase.checkpoint", 0, 3, rank=0),
        *(series("phase.compute", 0.8, 1.5 if rank == 2 else 0.8, rank=rank) for rank in range(4)),
        *(series(metric, 90, 8, device="GPU-1") for metric in ("gpu_clock", "gpu_link_width", "gpu_utilization")),
        series("gpu_throttled", 0, 1, device="GPU-1"),
        {"metric": "step", "rank": 0, "points": [[at, 10, 30 * at + 15, 30 * at, 30 * at + 29] for at in range(32)]},
    ]
    head = {
        "schema": "inquest.usage/v1",
        "from": "2026-03-14T03:00:00Z",
        "step_milliseconds": 30000,
        "buckets": 32,
        "devices": [{"node": "n1", "uuid": "GPU-1", "held": True, "ranks": [2]}],
        "stages": [{"rank": 0, "stage": 0}],
    }
    return joined({"usage.json": json.dumps({**head, "series": all_series}).encode()})


def derived_seeds():
    rule_files = sorted(ROOT.glob("rules/**/*.yaml"))
    samples = [samples_of(path) for path in rule_files]
    of_nodes = incidents("tests/cases/node-and-cluster/*", "tests/cases/joined/*", "examples/*")
    texts = [text for files in of_nodes for text in files.values()] + raw_strings_of("readers", "diagnosis")
    documents = [text for text in texts if re.match(rb"\s*(\{|\[\s*\{|<\?xml|apiVersion)", text)]
    logs = incidents("tests/cases/job-logs/*", "tests/cases/slurm-torchrun/*")
    dump = json.loads((OWN / "document/flight.txt").read_text().split("\n==> ")[0].split("\n", 1)[1])
    kernel_lines = [line for path in sorted(ROOT.glob("rules/kernel/*")) for line in samples_of(path)[:3]]
    secrets = raw_strings_of("redact") + inputs_in(OWN / "redaction/secrets.lines")
    return {
        "log": [*map(joined, logs), *(b"\n".join(some[:12]) + b"\n" for some in samples)],
        "incident": map(joined, of_nodes),
        "document": [*documents, usage_of_a_slow_rank()],
        "tool_output": [text for text in texts if text not in documents],
        "pickle": [pickle.dumps(dump, protocol) for protocol in (2, 4, 5)],
        "archive": archives(b"step 1 loss 2.5\nKeyError: 3\n"),
        "bundle": [bundle(b"step 1\n[inquest cut 12 lines]\nKeyError: 3\n")],
        "line": [
            *(line for some in samples for line in some[::12]),
            *(line for files in logs for text in files.values() for line in text.splitlines()[:200:25]),
        ],
        "redaction": secrets,
        "anonymizer": secrets,
        "rules": [*map(first_rule_of, rule_files[::4]), (ROOT / "examples/site-rules/scratch.yaml").read_bytes()],
        "settings": [block for page in sorted(ROOT.glob("docs/*.md")) for block in yaml_blocks_of(page)],
        "workload": [text for text in documents if b"containers" in text],
        "kernel_records": [
            b"".join(b"4,%d,%d,-;%s\n" % (number, 1000 * number, line) for number, line in enumerate(kernel_lines))
        ],
        "node_answer": [
            *protobuf_answers(),
            *(text for text in documents if b"<nvidia_smi_log" in text),
            *(b"\x00\x01\x01" + bytes([version]) + bytes(124) for version in (3, 6)),
        ],
        "chunk": [unpacked_chunk([1.0, 2.0, 2.5], [0.0])],
        "recording": [recording_with_series()],
    }


def main(folder):
    own = [(path.parent.name, inputs_in(path)) for path in sorted(OWN.glob("*/*"))]
    for target, inputs in [*derived_seeds().items(), *own]:
        (folder / target).mkdir(parents=True, exist_ok=True)
        for data in inputs:
            if len(data) <= LARGEST_SEED:
                (folder / target / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
