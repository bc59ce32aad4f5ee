"""Real PostgreSQL, Prometheus and an S3 server, each a child process on loopback with its files in one folder."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "inquest/tools/bin"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
    return ports


class Engine:
    """`settings` is its section of inquest's."""

    program: str | None
    user: str | None = None
    ending = signal.SIGKILL

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.arguments: list[str] = []
        self.settings: dict[str, str] = {}

    def answers(self) -> bool:
        raise NotImplementedError

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            command = [str(self.program), *self.arguments]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, user=self.user)
        deadline = time.monotonic() + 90
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((self.folder / "log").read_text()[-3000:])
            time.sleep(0.1)

    def kill(self) -> None:
        self.process.send_signal(self.ending)
        self.process.wait()


class Postgres(Engine):
    program = max(map(str, Path("/usr/lib/postgresql").glob("*/bin/postgres")), default=None)
    user = "postgres" if os.geteuid() == 0 else None
    # No checkpoint, so the next start recovers as after a crash.
    ending = signal.SIGQUIT

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if self.user:
            shutil.chown(folder, self.user)
        # Its order of texts is not that of their bytes, as on most real servers.
        locale = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"]
        self.tool("initdb", "--no-sync", "--username=inquest", "--auth=trust", *locale, "data")
        self.arguments = ["-D", "data", "-k", str(folder), "-c", "listen_addresses="]
        self.settings = {"url": f"postgresql:///postgres?user=inquest&host={folder}"}

    def tool(self, name: str, *arguments: str) -> str:
        command = [str(Path(str(self.program)).with_name(name)), *arguments]
        return subprocess.check_output(command, cwd=self.folder, user=self.user, text=True, timeout=900)

    def sql(self, text: str) -> str:
        return self.tool("psql", "-qAtX", "-v", "ON_ERROR_STOP=1", "-c", text, self.settings["url"]).strip()

    def answers(self) -> bool:
        with contextlib.suppress(subprocess.CalledProcessError):
            return bool(self.tool("pg_isready", "-d", self.settings["url"]))
        return False


class ObjectStore(Engine):
    """SeaweedFS, which checks each request's signature."""

    program = shutil.which("weed", path=TOOLS)

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        keys = {"accessKey": "the-access-key", "secretKey": "the/secret+key"}
        identities = [{"name": "test", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}]
        (folder / "s3.json").write_text(json.dumps({"identities": identities}))
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.filer = f"http://127.0.0.1:{ports['filer.port']}"
        self.arguments = [
            *[
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-s3",
                "-s3.config=s3.json",
                "-s3.port.iceberg=0",
            ],
            *["-master.telemetry=false", "-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms"],
            *["-master.volumeSizeLimitMB=1000", "-volume.max=30", "-volume.minFreeSpace=0"],
            *(f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        self.settings = {
            "url": f"http://127.0.0.1:{ports['s3.port']}",
            "bucket": "evidence",
            "access_key": keys["accessKey"],
            "secret_key": keys["secretKey"],
        }

    def answers(self) -> bool:
        with contextlib.suppress(OSError):
            # Writing through the filer makes the bucket.
            DIRECT.open(
                urllib.request.Request(f"{self.filer}/buckets/evidence/up", b"x" * 4096, method="PUT"), timeout=5
            )
            # The gateway listens for some seconds before it can store anything.
            keys = f"{self.settings['access_key']}:{self.settings['secret_key']}"
            signing = [
                "--aws-sigv4",
                "aws:amz:us-east-1:s3",
                "-H",
                "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                "-u",
                keys,
            ]
            command = [
                "curl",
                "-sf",
                "--noproxy",
                "*",
                "-m2",
                *signing,
                "-XPUT",
                "-dx",
                f"{self.settings['url']}/evidence/up",
            ]
            return subprocess.run(command).returncode == 0
        return False


class Prometheus(Engine):
    program = shutil.which("prometheus", path="/usr/bin")

    def __init__(self, folder: Path, config: dict[str, Any] | None = None) -> None:
        super().__init__(folder)
        (folder / "config.yml").write_text(json.dumps(config or {"global": {}}))
        address = f"127.0.0.1:{free_ports(1)[0]}"
        self.arguments = ["--config.file=config.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
        self.arguments.append("--web.enable-remote-write-receiver")
        self.settings = {"url": f"http://{address}", "write_url": f"http://{address}/api/v1/write"}

    def query(self, expression: str) -> Any:
        form = urllib.parse.urlencode({"query": expression}).encode()
        return json.load(DIRECT.open(f"{self.settings['url']}/api/v1/query", form, timeout=30))["data"]["result"]

    def answers(self) -> bool:
        with contextlib.suppress(OSError):
            return bool(self.query("1"))
        return False


SomeEngine = TypeVar("SomeEngine", bound=Engine)


@contextlib.contextmanager
def running(kind: type[SomeEngine], **options: Any) -> Iterator[SomeEngine]:
    # A short path, since it holds sockets.
    with tempfile.TemporaryDirectory(prefix="inquest-", dir="/tmp") as folder:
        engine = kind(Path(folder), **options)
        try:
            engine.start()
            yield engine
        finally:
            engine.kill()
