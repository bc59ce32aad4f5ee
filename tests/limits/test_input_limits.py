"""The limits on files, archives, documents and bundles that a user names. docs/security.md lists them."""

import gzip
import hashlib
import json
import lzma
import os
import pickle
import re
import struct
import tarfile
import tempfile
from pathlib import Path

import pytest
from program import ECC_LOG, KEY_ERROR_LOG, ROOT, diagnose, gaps_of, refusal, run, write_files

MB = 1 << 20
END_OF_TAR = bytes(1024)


def header(name, size=0):
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry.tobuf(tarfile.USTAR_FORMAT)


def member(name, data):
    return header(name, len(data)) + data + bytes(-len(data) % 512)


def gzipped_megabytes(count, filler=b"\0"):
    """Gzip members may be joined, so this costs only one."""
    return gzip.compress(filler * MB) * count


def why_of(report):
    return " | ".join(gaps_of(report).values())


def test_files_in_a_folder():
    # On a disk, making them takes many times as long as the test.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for number in range(99_999):
            os.mknod(f"{folder}/empty-{number}")
        report = diagnose(write_files(Path(folder), {"a.log": KEY_ERROR_LOG, "z.log": ECC_LOG}))
    assert report["verdict"]["cause"] == "exception" and "100,000 files are read at most" in why_of(report)


def test_entries_in_archives():
    archive = member("a.log", KEY_ERROR_LOG) + header("empty") * 99_999 + member("z.log", ECC_LOG) + END_OF_TAR
    report = diagnose("-", stdin=archive)
    assert report["verdict"]["cause"] == "exception" and "100,000 entries of archives" in why_of(report)


def test_unpacked_size(tmp_path):
    # Each of the six layers counts, so 750 MB make more than 4 GiB.
    headers = b"".join(header("inner", 750 * MB + 512 * left) for left in range(5, -1, -1))
    bomb = gzip.compress(gzip.compress(headers + b"\x7fELF") + gzipped_megabytes(750))
    report = diagnose(write_files(tmp_path, {"bomb": bomb, "a.log": KEY_ERROR_LOG}))
    assert "it unpacks to more than 4 GiB and 2000 times its size" in why_of(report)


def test_memory_to_unpack(tmp_path):
    def zstd(window_bits):
        block = struct.pack("<I", len(ECC_LOG) << 3 | 1)[:3]
        return b"\x28\xb5\x2f\xfd\0" + bytes([window_bits - 10 << 3]) + block + ECC_LOG

    def xz(dictionary):
        return lzma.compress(ECC_LOG, filters=[{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": dictionary}])

    for fits, too_large in ((zstd(27), zstd(28)), (xz(96 * MB), xz(192 * MB))):
        assert diagnose("-", stdin=fits)["verdict"]["cause"] == "gpu_memory"
        assert "needs over 128 MB of memory" in refusal("diagnose", "-", stdin=too_large)


def test_gaps_in_a_report():
    binaries = b"".join(member(f"core.{number}", b"\x7fELF") for number in range(1100))
    report = diagnose("-", stdin=member("a.log", KEY_ERROR_LOG) + binaries + END_OF_TAR)
    assert gaps_of(report)["100 further files"] == "skipped likewise"


def test_size_of_a_document():
    start = b'{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {}, "padding": "'
    report = diagnose("-", stdin=gzip.compress(start) + gzipped_megabytes(256, b"x"))
    assert "only its first 256 MB were read" in why_of(report)


@pytest.mark.parametrize(
    "start", ['{"apiVersion": "v1", "kind": "Pod", "a": %s}', "apiVersion: v1\nkind: Pod\na: %s\n"]
)
def test_depth_of_a_document(tmp_path, start):
    def gaps_at(depth):
        files = {"a.log": KEY_ERROR_LOG, "pod": (start % ("[" * depth + "]" * depth)).encode()}
        return [what for what in gaps_of(diagnose(write_files(tmp_path, files))) if what.startswith("pod:")]

    assert not gaps_at(63) and gaps_at(66)


def test_values_in_a_pickle(tmp_path):
    dump = pickle.dumps({"pg_config": {}, "entries": [None] * (4 << 20)}, 2)
    assert "holds too many values" in why_of(diagnose(write_files(tmp_path, {"a.log": KEY_ERROR_LOG, "dump_0": dump})))


def test_hosts_in_a_documents_lists():
    def is_cut(heading, row, lists):
        rows = "".join(row.format(number, f"r{number}n[1-10000]") for number in range(1, lists + 1))
        return "malformed or too long" in why_of(diagnose("-", stdin=(heading + rows).encode()))

    assert is_cut("JobID|State|ExitCode|NodeList\n", "{}|FAILED|1:0|{}\n", 101)
    reasons = "REASON               USER      TIMESTAMP           NODELIST\n"
    row = "Not responding       slurm     2026-03-14T03:00:0{} {}\n"
    assert is_cut(reasons, row, 6) and not is_cut(reasons, row, 5)


def test_different_errors_in_a_log():
    errors = ("Connection closed by peer [a]", "CUDA error: uncorrectable ECC error encountered", "KeyError: 1")
    log = "".join(f"[rank{rank}]: {error}\n" for error in errors for rank in range(13_335))
    assert "5 later errors of stdin" in gaps_of(diagnose("-", stdin=log.encode()))


def test_different_errors_of_the_kernel():
    lines = (f"[5.0] NVRM: Xid (PCI:{number:04x}:3b:00): 13, Graphics Exception\n" for number in range(20_010))
    report = diagnose("-", stdin="".join(lines).encode())
    assert "too many different ones to keep" in why_of(report)
    assert len(report["findings"]) == 50


def test_attempts_in_a_log():
    attempt = b"".join(b"step %d loss 2.0\n" % step for step in (1, 2, 3)) + KEY_ERROR_LOG
    restart = b"[default] Worker group FAILED. 9/99 attempts left; will restart worker group\n"
    report = diagnose("-", stdin=restart.join([attempt] * 70))
    assert gaps_of(report)["5 attempts in the middle of stdin"] == "64 attempts of a log are kept, and its last"


def test_length_of_a_message_in_a_document():
    def cause_after(padding):
        ended = {
            "exitCode": 1,
            "reason": "Error",
            "message": " " + "x" * padding + " " + ECC_LOG.decode().split("]: ")[1],
        }
        status = {"phase": "Failed", "containerStatuses": [{"name": "c", "state": {"terminated": ended}}]}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "status": status}
        return diagnose("-", stdin=json.dumps(pod).encode())["verdict"]["cause"]

    assert cause_after(7800) == "gpu_memory" != cause_after(8000)


def test_a_line_of_attempts(tmp_path):
    path = write_files(tmp_path, {"attempts.jsonl": b'{"run": "' + b"x" * 18 * MB}) / "attempts.jsonl"
    assert "line 1: it is over 16 MB long" in refusal("suspects", "--attempts", path)


def manifest(**fields):
    fields = {"schema": "inquest.bundle/v1", "now": "2026-03-14T03:00:00Z", **fields}
    return member("inquest-bundle/manifest.json", json.dumps(fields).encode())


def refusal_of_bundle(folder, data):
    return refusal("diagnose", write_files(folder, {"bundle": data}) / "bundle")


def test_size_of_a_bundle(tmp_path):
    # With holes, and all under one name, it takes little disk and memory.
    with (tmp_path / "bundle").open("wb") as bundle:
        bundle.write(manifest())
        for _ in range(2048):
            bundle.write(header("inquest-bundle/evidence/a", MB))
            bundle.seek(MB, os.SEEK_CUR)
        bundle.write(END_OF_TAR)
    assert "it holds more than 2 GiB" in refusal("diagnose", tmp_path / "bundle")


def test_files_in_a_bundle(tmp_path):
    # The digits of each name add up to the same, and so does the header's checksum.
    blank = header("000000999999")[12:]
    entries = b"".join(b"%06d%06d" % (number, 999_999 - number) + blank for number in range(250_000))
    assert "more than 250,000 files" in refusal_of_bundle(tmp_path, gzip.compress(manifest() + entries, 1))


def test_size_of_a_rule_file_also_in_a_bundle(tmp_path):
    text = b"#" * (4 * MB + 1)
    assert "larger than the limit of 4 MB" in refusal("rules", "check", write_files(tmp_path, {"r.yaml": text}))
    listed = {"path": "rules/r.yaml", "source": "r.yaml", "sha256": hashlib.sha256(text).hexdigest()}
    bundle = manifest(rules=[listed]) + member("inquest-bundle/rules/r.yaml", text) + END_OF_TAR
    assert "rules/r.yaml is larger than the limit of 4 MB" in refusal_of_bundle(tmp_path, bundle)


def test_size_of_a_pattern(tmp_path):
    rule = (ROOT / "examples/site-rules/scratch.yaml").read_text()
    huge = re.sub(r"(?m)^(\s*(?:- )?pattern:).*", lambda line: f"{line[1]} 'scratchfs{'[a-z]{1000}' * 1000}'", rule)
    done = run("rules", "check", write_files(tmp_path, {"r.yaml": huge.encode()}))
    assert done.returncode != 0 and b"too large" in done.stdout + done.stderr


def test_size_and_depth_of_the_settings(tmp_path):
    def refusal_of(text):
        return refusal("config", "check", write_files(tmp_path, {"config.yaml": text.encode()}) / "config.yaml")

    assert "larger than the limit of 1 MB" in refusal_of("#" * (MB + 1))
    assert "not YAML" in refusal_of("nodes: " + "[" * 100_000)
    series = [{"name": f"s{number}", "query": "up"} for number in range(21)]
    assert "at most 20" in refusal_of(json.dumps({"prometheus": {"series": series}}))


def test_size_of_a_kubeconfig(tmp_path):
    config = write_files(tmp_path, {"config": b"#" * (16 * MB + 1)}) / "config"
    assert "larger than the limit of 16 MB" in refusal("diagnose", "pod/p", "--kubeconfig", config)
