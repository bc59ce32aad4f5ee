"""The files that name the others by their checksums."""

import hashlib
from pathlib import Path

from .release import ARCHITECTURES, DESCRIPTION, SUMMARY, VERSION


def checksum_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def make_krew_manifest(dist: Path, url: str) -> None:
    platforms = "".join(
        f"""
    - selector:
        matchLabels: {{os: linux, arch: {architecture.debian}}}
      uri: {url.rstrip("/")}/{architecture.tarball}.tar.gz
      sha256: {checksum_of(dist / f"{architecture.tarball}.tar.gz")}
      files:
        - {{from: {architecture.tarball}/bin/inquest, to: .}}
        - {{from: {architecture.tarball}/share/doc/inquest/LICENSE, to: .}}
        - {{from: {architecture.tarball}/share/doc/inquest/THIRD_PARTY_NOTICES.txt, to: .}}
      bin: inquest"""
        for architecture in ARCHITECTURES
    )
    description = DESCRIPTION.replace("\n", "\n    ")
    (dist / "inquest.yaml").write_text(f"""apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: inquest
spec:
  version: v{VERSION}
  shortDescription: {SUMMARY}
  description: |
    {description}
  platforms:{platforms}
""")


def make_checksums(dist: Path) -> None:
    files = sorted(path for path in dist.iterdir() if path.is_file() and path.name != "SHA256SUMS")
    (dist / "SHA256SUMS").write_text("".join(f"{checksum_of(path)}  {path.name}\n" for path in files))
