"""One node's GPUs, as its files state them, and its way to the API server."""

import json
import ssl
import time
import urllib.request

POLL_SECONDS = 0.1


def log(*words):
    print(time.strftime("%FT%TZ", time.gmtime()), *words, flush=True)


class Node:
    def __init__(self, name, state_dir):
        self.name = name
        self.gpu_dir = state_dir / "nodes" / name / "gpus"
        self.tls = ssl.create_default_context(cafile=state_dir / "pki/ca.crt")
        self.tls.load_cert_chain(state_dir / "pki/admin.crt", state_dir / "pki/admin.key")

    def api(self, method, path, body=None):
        content_type = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        request = urllib.request.Request(
            "https://127.0.0.1:6443" + path,
            body and json.dumps(body).encode(),
            {"Content-Type": content_type},
            method=method,
        )
        with urllib.request.urlopen(request, context=self.tls, timeout=10) as response:
            return json.load(response)

    def apply(self, path, body):
        return self.api("PATCH", path + "?fieldManager=gpu-standin&force=true", body)

    def gpus(self):
        """Returns {device name: (state, text)} without the Removed ones."""
        found = {}
        for file in sorted(self.gpu_dir.iterdir()):
            state, _, detail = file.read_text().strip().partition(" ")
            if state != "Removed":
                found[file.name] = (state, detail)
        return found

    def uuid(self, device):
        """As the stand-in for NVML gives it."""
        number = 10_000_000 + 100 * int(self.name.split("-")[-1]) + int(device.split("-")[1])
        return f"GPU-{number}-2222-3333-4444-555555555555"

    def changes(self, context, resend_seconds):
        """Yields the GPUs at once, on every change, and every resend_seconds."""
        last, sent_at = None, 0
        while context.is_active():
            gpus = self.gpus()
            if gpus != last or time.monotonic() - sent_at > resend_seconds:
                last, sent_at = gpus, time.monotonic()
                yield gpus
            time.sleep(POLL_SECONDS)
