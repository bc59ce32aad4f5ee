"""Each package in dist/, unpacked or installed away from the checkout, diagnoses an example."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
import yaml
from conda_tools import need, tools_python
from fake_node import require, wait_for
from packaged import DIST, VERSION, package
from program import ENVIRONMENT, ROOT, case_folders, copy_case, diagnose

DEBIAN_NAMES = {"x86_64": "amd64", "aarch64": "arm64"}
TOOLCHAIN = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "inquest/package"
EXAMPLE = "gpu-fell-off-the-bus"
SYSTEM_FILES = [
    "etc/inquest/config.yaml",
    "usr/bin/kubectl-inquest",
    "usr/lib/systemd/system/inquest-agent.service",
    "usr/lib/systemd/system/inquest-server.service",
    "usr/share/bash-completion/completions/inquest",
    "usr/share/doc/inquest/THIRD_PARTY_NOTICES.txt",
    "usr/share/man/man1/inquest-diagnose.1.gz",
    "usr/share/zsh/*/_inquest",
]
on_each_architecture = pytest.mark.parametrize("architecture", DEBIAN_NAMES)


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / EXAMPLE, tmp_path / EXAMPLE)
    monkeypatch.chdir(tmp_path)


def output_of(*command, **options):
    require(shutil.which(command[0]), f"{command[0]} is not installed")
    return subprocess.check_output([*map(str, command)], text=True, timeout=300, **{"env": ENVIRONMENT, **options})


def on_oldest_glibc(architecture):
    """Runs a program with glibc 2.28 and none of this machine's libraries."""
    root = TOOLCHAIN / f"{architecture}-conda-linux-gnu/sysroot"
    if architecture == "aarch64":
        return ["qemu-aarch64", "-L", root]
    return [root / "lib64/ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", root / "lib64"]


def diagnoses_the_example(*command):
    verdict = json.loads(output_of(*command, "diagnose", "--format=json", EXAMPLE))["verdict"]
    return (verdict["cause"], verdict["confidence"], verdict["node"]) == ("gpu_lost", "confirmed", "gpu-004")


def unpacked_program(architecture):
    name = f"inquest-{VERSION}-linux-{architecture}"
    output_of("tar", "xf", package(f"{name}.tar.gz"))
    return Path(name, "bin/inquest").resolve()


def check_system_tree(architecture):
    assert [name for name in SYSTEM_FILES if not any(path.exists() for path in Path().glob(name))] == []
    program = [*on_oldest_glibc(architecture), "usr/bin/inquest"]
    assert diagnoses_the_example(*program)
    assert "is valid" in output_of(*program, "config", "check", "etc/inquest/config.yaml")
    for unit in Path("usr/lib/systemd/system").iterdir():
        path, *arguments = re.search("ExecStart=(.*)", unit.read_text())[1].split()
        assert "Usage" in output_of(*on_oldest_glibc(architecture), f".{path}", *arguments, "--help")


@on_each_architecture
def test_the_tarball_needs_only_the_oldest_glibc(architecture):
    program = unpacked_program(architecture)
    assert diagnoses_the_example(*on_oldest_glibc(architecture), program)
    assert output_of(*on_oldest_glibc(architecture), program, "--version") == f"inquest {VERSION}\n"
    dynamic = output_of("readelf", "--dynamic", program)
    assert not re.search(r"libstdc|libgcc|libfmt|RPATH|RUNPATH", dynamic)
    assert str(ROOT).encode() not in program.read_bytes()


@pytest.mark.parametrize("processor", ["qemu64", "max"])
def test_vector_instructions_are_picked_at_run_time(processor):
    assert diagnoses_the_example("qemu-x86_64", "-cpu", processor, unpacked_program("x86_64"))


@pytest.mark.parametrize(("architecture", "every"), [("x86_64", 1), ("aarch64", 12)])
def test_it_reports_as_the_tested_build_does(architecture, every, tmp_path):
    program = [*on_oldest_glibc(architecture), unpacked_program(architecture)]
    for number, case in enumerate(case_folders()[::every]):
        folder = copy_case(case, tmp_path / str(number))
        assert json.loads(output_of(*program, "diagnose", "--format=json", folder)) == diagnose(folder), case


def test_it_records_and_serves_with_the_systems_libraries(tmp_path):
    program, log = unpacked_program("x86_64"), tmp_path / "log"
    variables = ENVIRONMENT | {"INQUEST_STATE_DIR": str(tmp_path / "state")}
    output_of(program, "run", "--name=packaged", "--", "echo", "step 1 loss 2", env=variables)
    command = [program, "serve", "--listen=127.0.0.1:0"]
    with log.open("w") as said, subprocess.Popen(command, env=variables, stderr=said) as server:
        try:
            url = wait_for(lambda: re.search(r"serving at (\S+)", log.read_text()))[1]
            wait_for(lambda: "packaged" in output_of(program, "runs", f"--server={url}"))
        finally:
            server.terminate()


@on_each_architecture
def test_the_deb(architecture):
    deb = package(f"inquest_{VERSION}_{DEBIAN_NAMES[architecture]}.deb")
    output_of("dpkg-deb", "--raw-extract", deb, "root")
    shutil.move(EXAMPLE, "root")
    os.chdir("root")
    check_system_tree(architecture)
    assert output_of("dpkg-deb", "--field", deb, "Architecture").strip() == DEBIAN_NAMES[architecture]
    assert Path("DEBIAN/conffiles").read_text() == "/etc/inquest/config.yaml\n"
    output_of("md5sum", "--check", "DEBIAN/md5sums")


@on_each_architecture
def test_the_rpm(architecture):
    rpm = package(f"inquest-{VERSION}-1.{architecture}.rpm")
    output_of("sh", "-c", 'rpm2cpio "$0" | cpio --extract --make-directories --quiet', rpm)
    check_system_tree(architecture)
    query = ["rpm", "--dbpath", Path("database").resolve(), "--query", "--package", rpm]
    assert output_of(*query, "--queryformat=%{ARCH} %{PAYLOADCOMPRESSOR}") == f"{architecture} xz"
    assert output_of(*query, "--configfiles") == "/etc/inquest/config.yaml\n"
    assert "scontrol reconfigure" in output_of(*query, "--scripts")


@pytest.mark.parametrize(("argument", "status"), [("remove", 1), ("0", 1), ("upgrade", 0), ("1", 0)])
def test_it_is_not_removed_from_under_slurms_prolog(argument, status):
    Path("slurm.conf").write_text("# Epilog=/bin/true\nProlog=/usr/bin/inquest\n")
    script = ROOT / "deploy/packages/before-remove.sh"
    done = subprocess.run([script, argument], env=ENVIRONMENT | {"SLURM_CONF": "slurm.conf"}, capture_output=True)
    assert (done.returncode, b"still has inquest as a prolog" in done.stderr) == (status, bool(status))


def test_the_wheel_gives_the_command_and_the_client(tmp_path):
    need("pip")
    package(f"inquest-{VERSION}-py3-none-manylinux_2_28_x86_64.whl")
    output_of(tools_python(), "-m", "venv", "--without-pip", "env")
    output_of(tools_python(), "-m", "pip", "--python=env/bin/python", "install", "--no-index", "-f", DIST, "inquest")
    assert diagnoses_the_example("env/bin/inquest")
    assert (
        output_of("env/bin/python", "-c", f"import inquest; print(inquest.diagnose('{EXAMPLE}').cause)") == "gpu_lost\n"
    )
    assert list(Path("env").glob("lib/*/site-packages/inquest-*.dist-info/licenses/THIRD_PARTY_NOTICES.txt"))


def test_the_wheel_for_arm64():
    with zipfile.ZipFile(package(f"inquest-{VERSION}-py3-none-manylinux_2_28_aarch64.whl")) as wheel:
        program = Path(wheel.extract(f"inquest-{VERSION}.data/scripts/inquest"))
    program.chmod(0o755)
    assert diagnoses_the_example(*on_oldest_glibc("aarch64"), program)


@on_each_architecture
def test_the_image_has_all_that_the_program_loads(architecture):
    image = package(f"inquest-{VERSION}-image.tar")
    copy = ["skopeo", "--insecure-policy", f"--override-arch={DEBIAN_NAMES[architecture]}", "copy", "--quiet"]
    output_of(*copy, f"oci-archive:{image}:{VERSION}", "oci:layout:one")
    output_of("umoci", "unpack", "--rootless", "--image=layout:one", "bundle")
    root = Path("bundle/rootfs").resolve()
    (entry,) = json.loads(Path("bundle/config.json").read_text())["process"]["args"]
    libraries = [root / folder / f"{architecture}-linux-gnu" for folder in ("lib", "usr/lib")]
    loader = [f"qemu-{architecture}", next(libraries[0].glob("ld-linux*")), "--inhibit-cache"]
    loader += ["--library-path", f"{libraries[0]}:{libraries[1]}"]
    assert diagnoses_the_example(*loader, f"{root}{entry}")
    for name in ("libcurl.so.4", "libssl.so.3", "libpq.so.5"):
        needed = re.findall(r"=> (\S+)", output_of(*loader, "--list", libraries[1] / name))
        assert needed and all(path.startswith(str(root)) for path in needed)
    assert (root / "etc/ssl/certs/ca-certificates.crt").read_text().count("BEGIN CERTIFICATE") > 50
    assert (root / "bin/sh").is_symlink() and (root / "usr/share/zoneinfo/Asia/Tokyo").exists()


def test_the_krew_manifest_leads_to_a_plugin():
    platforms = yaml.safe_load(package("inquest.yaml").read_text())["spec"]["platforms"]
    assert [one["selector"]["matchLabels"]["arch"] for one in platforms] == list(DEBIAN_NAMES.values())
    for platform, architecture in zip(platforms, DEBIAN_NAMES, strict=True):
        archive = package(platform["uri"].rsplit("/", 1)[1])
        assert hashlib.sha256(archive.read_bytes()).hexdigest() == platform["sha256"]
        with tarfile.open(archive) as files:
            kept = {Path(one["from"]).name: files.extractfile(one["from"]).read() for one in platform["files"]}
        Path("kubectl-inquest").write_bytes(kept[platform["bin"]])
        Path("kubectl-inquest").chmod(0o755)
        assert "GPU fell off the bus" in output_of(*on_oldest_glibc(architecture), "./kubectl-inquest", EXAMPLE)


def test_every_file_has_a_checksum():
    checked = output_of("sha256sum", "--check", package("SHA256SUMS"), cwd=DIST)
    assert sorted(checked.splitlines()) == sorted(f"{name}: OK" for name in os.listdir(DIST) if name != "SHA256SUMS")


def test_the_notices_have_every_library_that_is_linked():
    notices = package("THIRD_PARTY_NOTICES.txt").read_text()
    building = (ROOT / "scripts/install-packages").read_text().split("command -v npm")[0]
    loaded_or_within = {"libboost-json1.81-dev", "libcurl4-openssl-dev", "libpq-dev", "libssl-dev"}
    assert [
        name for name in set(re.findall(r"\S+-dev", building)) - loaded_or_within if f"({name} " not in notices
    ] == []
    assert all(name in notices for name in ("Preact", "uPlot", "GCC RUNTIME LIBRARY EXCEPTION"))
