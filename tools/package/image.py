"""One OCI image for every architecture, written as its specification lays it out. That needs no engine and no root."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from .debian_files import unpacked
from .notices import notices_of
from .program import program_of
from .release import ARCHITECTURES, ROOT, SUMMARY, VERSION, WORK, Architecture, emptied, run, write_tar

USER = 65532
# What the program loads on first use, and a shell for a site's commands and for probes.
CONTENTS = ["busybox", "ca-certificates", "libcurl4", "libpq5", "libssl3", "tzdata"]
MEDIA = "application/vnd.oci.image"
Descriptor = dict[str, Any]


def lay_out_base(architecture: Architecture, root: Path) -> None:
    shutil.copytree(unpacked(architecture, "image", CONTENTS, libraries_too=True), root, symlinks=True)
    for unread in ("man", "lintian", "info", "zoneinfo/right", "zoneinfo/posix"):
        shutil.rmtree(root / "usr/share" / unread, ignore_errors=True)
    for path in (root / "usr/share/doc").rglob("*"):
        if path.is_file() and path.name != "copyright":
            path.unlink()
    # The packages' own scripts would do these.
    authorities = sorted((root / "usr/share/ca-certificates").rglob("*.crt"))
    (root / "etc/ssl/certs/ca-certificates.crt").write_text("\n".join(path.read_text() for path in authorities))
    for tool in run(f"qemu-{architecture.name}", "-L", root, root / "bin/busybox", "--list").split():
        if not (root / "bin" / tool).exists():
            (root / "bin" / tool).symlink_to("busybox")
    (root / "etc/passwd").write_text(f"root:x:0:0::/root:/bin/sh\ninquest:x:{USER}:{USER}::/tmp:/bin/sh\n")
    (root / "etc/group").write_text(f"root:x:0:\ninquest:x:{USER}:\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files dns\n")
    (root / "usr/lib/os-release").write_text('ID=debian\nVERSION_ID="12"\nNAME="Debian GNU/Linux"\n')
    (root / "etc/os-release").symlink_to("../usr/lib/os-release")
    (root / "tmp").mkdir()
    (root / "tmp").chmod(0o1777)


def lay_out_program(architecture: Architecture, root: Path) -> None:
    shutil.copytree(program_of(architecture).parent, root / "usr/bin", symlinks=True)
    manual = emptied(root / "usr/share/doc/inquest")
    shutil.copy(ROOT / "LICENSE", manual)
    (manual / "THIRD_PARTY_NOTICES.txt").write_text(notices_of(architecture))


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def add_blob(layout: Path, kind: str, content: bytes | dict[str, Any]) -> Descriptor:
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    (layout / "blobs" / digest_of(data).replace(":", "/")).write_bytes(data)
    return {"mediaType": f"{MEDIA}.{kind}", "digest": digest_of(data), "size": len(data)}


def document(kind: str, **fields: Any) -> dict[str, Any]:
    return {"schemaVersion": 2, "mediaType": f"{MEDIA}.{kind}.v1+json", **fields}


def add_manifest(layout: Path, architecture: Architecture) -> Descriptor:
    layers = []
    for lay_out in (lay_out_base, lay_out_program):
        folder = emptied(WORK / "layer")
        lay_out(architecture, folder / "root")
        write_tar(folder / "layer.tar", folder / "root", ".")
        layers.append((folder / "layer.tar").read_bytes())
    platform = {"os": "linux", "architecture": architecture.debian}
    labels = {"title": "inquest", "version": VERSION, "description": SUMMARY, "licenses": "Apache-2.0"}
    config = {
        **platform,
        "config": {
            "Entrypoint": ["/usr/bin/inquest"],
            "User": f"{USER}:{USER}",
            "Env": ["PATH=/usr/local/bin:/usr/bin:/bin"],
            "Labels": {f"org.opencontainers.image.{name}": value for name, value in labels.items()},
        },
        "rootfs": {"type": "layers", "diff_ids": [digest_of(layer) for layer in layers]},
    }
    manifest = document(
        "manifest",
        config=add_blob(layout, "config.v1+json", config),
        layers=[add_blob(layout, "layer.v1.tar+gzip", gzip.compress(layer, 6, mtime=0)) for layer in layers],
    )
    return {**add_blob(layout, "manifest.v1+json", manifest), "platform": platform}


def make_image(dist: Path) -> None:
    layout = emptied(WORK / "layout")
    (layout / "blobs/sha256").mkdir(parents=True)
    manifests = [add_manifest(layout, architecture) for architecture in ARCHITECTURES]
    image = add_blob(layout, "index.v1+json", document("index", manifests=manifests))
    names = {"org.opencontainers.image.ref.name": VERSION, "io.containerd.image.name": f"localhost/inquest:{VERSION}"}
    (layout / "index.json").write_text(json.dumps(document("index", manifests=[{**image, "annotations": names}])))
    (layout / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
    write_tar(dist / f"inquest-{VERSION}-image.tar", layout, "oci-layout", "index.json", "blobs")
