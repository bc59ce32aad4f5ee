"""`inquest serve` as a process, and a client that holds each of its answers to docs/openapi.json."""

import contextlib
import http.server
import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import threading
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import jsonschema
from fake_node import require, wait_for
from program import BINARY, ENVIRONMENT, ROOT, SCHEMA, forbid_other_fields

OPENAPI = json.loads((ROOT / "docs" / "openapi.json").read_text())
# As one document, so that its references to the report's schema resolve.
CONTRACT = forbid_other_fields(
    json.loads(json.dumps(OPENAPI).replace("schema/report.schema.json#", "#")) | {"$defs": SCHEMA["$defs"]}
)
READER = "a-token-that-reads-all"


def free_address():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{free.getsockname()[1]}"


def make_certificate(folder):
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=inquest -days 1"
        " -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt",
        shell=True,
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return folder / "tls.crt", folder / "tls.key"


def check_answer(method, path, status, kind, body):
    """Gives the body, parsed if it is JSON."""
    routes = (
        route for name, route in CONTRACT["paths"].items() if re.fullmatch(re.sub(r"\{\w+}", "[^/]+", name), path)
    )
    operation = next(routes, {}).get(method.lower())
    assert operation or status in (401, 404, 405), f"{method} {path} is not in the contract"
    response = operation["responses"][str(status)] if operation else {"$ref": "Error"}
    if "$ref" in response:
        response = CONTRACT["components"]["responses"][response["$ref"].split("/")[-1]]
    schema = response["content"][kind.split(";")[0]].get("schema")
    if kind != "application/json":
        return body
    jsonschema.Draft202012Validator({**CONTRACT, **schema}).validate(json.loads(body))
    return json.loads(body)


class Daemon:
    def __init__(self, folder, name, arguments, variables, prefix=()):
        self.log = folder / f"{name}.log"
        self.command, self.variables = [*prefix, BINARY, *map(str, arguments)], ENVIRONMENT | variables

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, env=self.variables, stderr=log)
        wait_for(lambda: re.search("serving at|watching ", self.log.read_text()) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def freeze(self):
        """Also until every thread has stopped, which on a busy machine is well after the signal."""
        self.process.send_signal(signal.SIGSTOP)
        threads = Path(f"/proc/{self.process.pid}/task")
        wait_for(lambda: all(") T " in stat.read_text() for stat in threads.glob("*/stat")))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait(60) == 0, self.log.read_text()


class Server(Daemon):
    def __init__(self, folder, *arguments, tokens=({"token": READER},), serve=None, settings=None, **variables):
        self.address = free_address()
        self.url, self.state = f"http://{self.address}", folder / "server-state"
        self.tls = ssl.create_default_context()
        (folder / "server.yaml").write_text(
            json.dumps({"serve": {"tokens": list(tokens), **(serve or {})}, **(settings or {})})
        )
        arguments = ["serve", "--listen", self.address, "--config", folder / "server.yaml", *arguments]
        super().__init__(folder, "server", arguments, {"INQUEST_STATE_DIR": str(self.state), **variables})

    def call(self, target, token=READER, method="GET", body=None, headers=None):
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.tls)
        )
        try:
            reply = opener.open(urllib.request.Request(self.url + target, data, headers, method=method), timeout=60)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, check_answer(
                method, target.split("?")[0], reply.status, reply.headers["Content-Type"], reply.read()
            )

    def runs(self, token=READER, **query):
        status, body = self.call("/api/v1/runs?" + urllib.parse.urlencode(query), token)
        assert status == 200, body
        return body["runs"]

    def judged(self, name, **expected):
        """Waits until the run's verdict has these fields."""

        def fitting():
            runs = [
                run for run in self.runs(name=name) if run["verdict"] and expected.items() <= run["verdict"].items()
            ]
            return runs and runs[0]

        try:
            return wait_for(fitting, 90)
        except AssertionError:
            raise AssertionError(self.runs(name=name), self.log.read_text()) from None

    def client(self, token=READER):
        return {"INQUEST_SERVER_URL": self.url, "INQUEST_SERVER_TOKEN": token}


@contextlib.contextmanager
def stand_in(answer, certificate=None):
    """An HTTP service. `answer(call)` gives a status and a body, and perhaps headers. Its calls are kept."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            url = urllib.parse.urlsplit(self.path)
            self.route, self.query = url.path, dict(urllib.parse.parse_qsl(url.query))
            service.calls.append(self)
            status, body, *headers = answer(self)
            self.send_response(status)
            for name, value in (headers[0] if headers else {}).items():
                self.send_header(name, value)
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        do_POST = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as service:
        service.calls, service.url = [], f"http://127.0.0.1:{service.server_port}"
        if certificate:
            (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*certificate)
            service.socket = tls.wrap_socket(service.socket, server_side=True)
            service.url = service.url.replace("http", "https")
        threading.Thread(target=service.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()


@contextlib.contextmanager
def scraping_prometheus(folder, scrape):
    """A real Prometheus that scrapes a stand-in twice a second."""
    program = shutil.which("prometheus", path=os.path.dirname(os.environ.get("INQUEST_TEST_PYTHON", "/usr/bin/x")))
    require(program, "Prometheus is not installed")
    address = free_address()

    def has_sample(expression):
        with contextlib.suppress(OSError):
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            answer = direct.open(f"http://{address}/api/v1/query?query={expression}", timeout=10)
            return json.load(answer)["data"]["result"]

    with stand_in(scrape) as exporter:
        job = {"job_name": "dcgm", "scrape_interval": "500ms", "static_configs": [{"targets": [exporter.url[7:]]}]}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        command = [program, f"--web.listen-address={address}"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as prometheus:
            prometheus.url = f"http://{address}"
            prometheus.wait_for = lambda expression: wait_for(lambda: has_sample(expression))
            try:
                yield prometheus
            finally:
                prometheus.kill()
