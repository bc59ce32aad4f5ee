"""The deb and the rpm."""

import hashlib
import os
import shutil
from pathlib import Path

from .release import DESCRIPTION, GLIBC, ROOT, SUMMARY, VERSION, WORK, Architecture, emptied, run, source_time
from .tree import lay_out, settle_modes

CONFIG = "/etc/inquest/config.yaml"
AFTER_INSTALL = ROOT / "deploy" / "packages" / "after-install.sh"
BEFORE_REMOVE = ROOT / "deploy" / "packages" / "before-remove.sh"


def system_root(architecture: Architecture) -> Path:
    root = emptied(WORK / "root")
    lay_out(architecture, root / "usr")
    shutil.copytree(ROOT / "deploy" / "systemd", root / "usr/lib/systemd/system")
    (root / "etc/inquest").mkdir(parents=True)
    shutil.copy(ROOT / "deploy" / "config" / "config.yaml", root / "etc/inquest")
    run("gzip", "--best", "--no-name", "--recursive", root / "usr/share/man")
    return root


def make_deb(architecture: Architecture, dist: Path) -> None:
    root = system_root(architecture)
    (root / "usr/share/zsh/site-functions").rename(root / "usr/share/zsh/vendor-completions")
    (root / "usr/share/doc/inquest/copyright").symlink_to("LICENSE")
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    fields = {
        "Package": "inquest",
        "Version": VERSION,
        "Architecture": architecture.debian,
        "Maintainer": os.environ.get("INQUEST_MAINTAINER", "The inquest project"),
        "Installed-Size": sum(path.stat().st_size for path in files) // 1024,
        "Depends": f"libc6 (>= {GLIBC})",
        "Recommends": "libcurl4 | libcurl3-gnutls, libssl3 | libssl1.1, ca-certificates, tzdata",
        "Suggests": "libpq5",
        "Section": "admin",
        "Priority": "optional",
        "Description": f"{SUMMARY}\n{DESCRIPTION}".replace("\n", "\n "),
    }
    control = emptied(root / "DEBIAN")
    (control / "control").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    (control / "conffiles").write_text(CONFIG + "\n")
    sums = (f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in files)
    (control / "md5sums").write_text("".join(sums))
    shutil.copy(AFTER_INSTALL, control / "postinst")
    shutil.copy(BEFORE_REMOVE, control / "prerm")
    settle_modes(root)
    # Debian 11's dpkg cannot read zstd.
    command = ["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build"]
    run(*command, root, dist / f"inquest_{VERSION}_{architecture.debian}.deb", SOURCE_DATE_EPOCH=str(source_time()))


def make_rpm(architecture: Architecture, dist: Path) -> None:
    root = system_root(architecture)
    settle_modes(root)
    top = emptied(WORK / "rpm")
    (top / "inquest.spec").write_text(f"""Name: inquest
Version: {VERSION}
Release: 1
Summary: {SUMMARY}
License: Apache-2.0
AutoReqProv: no
Requires: glibc >= {GLIBC}
Recommends: libcurl.so.4()(64bit), openssl-libs, ca-certificates, tzdata
Suggests: libpq

%description
{DESCRIPTION}

%install
cp -a '{root}'/. %{{buildroot}}

%post -f {AFTER_INSTALL}

%preun -f {BEFORE_REMOVE}

%files
%dir /etc/inquest
%config(noreplace) {CONFIG}
/usr/bin/*
/usr/lib/systemd/system/*
/usr/share/bash-completion/completions/*
/usr/share/doc/inquest
/usr/share/inquest
/usr/share/man/*/*
/usr/share/zsh/site-functions/*
""")
    macros = {
        "_topdir": top,
        "_dbpath": top / "database",
        "_buildhost": "localhost",
        "_binary_payload": "w2.xzdio",
        "_build_id_links": "none",
        # The program is stripped already, and this machine's strip cannot read another architecture.
        "__os_install_post": "%{nil}",
        "use_source_date_epoch_as_buildtime": 1,
        "clamp_mtime_to_source_date_epoch": 1,
    }
    options = [f"--target={architecture.name}-linux", *(f"--define={name} {value}" for name, value in macros.items())]
    run("rpmbuild", "-bb", *options, top / "inquest.spec", SOURCE_DATE_EPOCH=str(source_time()))
    (built,) = top.glob("RPMS/*/*.rpm")
    shutil.copy(built, dist)
