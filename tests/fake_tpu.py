"""Stand-ins for libtpu's gRPC service and for the metrics of GKE's device plugin."""

import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import grpc

GIB = 1 << 30
DUTY = "tpu.runtime.tensorcore.dutycycle.percent"
USED = "tpu.runtime.hbm.memory.usage.bytes"
TOTAL = "tpu.runtime.hbm.memory.total.bytes"


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def metric_response(name, values):
    """The numbers of the fields are those of tpu-info's tpu_metric_service.proto."""
    metrics = b""
    # libtpu promises no order.
    for device, value in reversed(values.items()):
        attribute = field(1, b"device-id") + field(2, field(3, device))
        gauge = field(1 if isinstance(value, float) else 2, value)
        metrics += field(3, field(1, attribute) + field(2, field(1, 1_700_000_000)) + field(3, gauge))
    return field(1, field(1, name.encode()) + metrics)


def chip_metrics(chips=4, devices_per_chip=1):
    """Chip N is busy 10 N percent of the time, and each device uses 2 of its 16 GiB."""
    devices = range(chips * devices_per_chip)
    return {
        DUTY: {chip: 10.0 * chip for chip in range(chips)},
        USED: dict.fromkeys(devices, 2 * GIB),
        TOTAL: dict.fromkeys(devices, 16 * GIB),
    }


@contextmanager
def libtpu(metrics, padding=0):
    """Serves values by metric and device id, with the local credentials that tpu-info expects. Yields the port."""

    def get_runtime_metric(request, context):
        name = request[2:].decode()
        if request != field(1, name.encode()) or name not in metrics:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such metric")
        return metric_response(name, metrics[name]) + (field(15, bytes(padding)) if padding else b"")

    methods = {"GetRuntimeMetric": grpc.unary_unary_rpc_method_handler(get_runtime_metric)}
    service = grpc.method_handlers_generic_handler("tpu.monitoring.runtime.RuntimeMetricService", methods)
    server = grpc.server(ThreadPoolExecutor(2), handlers=[service])
    port = server.add_secure_port("127.0.0.1:0", grpc.local_server_credentials())
    server.start()
    try:
        yield port
    finally:
        server.stop(0).wait()


def plugin_text(holders):
    """`holders` gives each chip's "namespace/pod", or None."""
    lines = []
    for chip, holder in holders.items():
        labels = f'accelerator_id="2605441806135329501-{chip}",make="cloud-tpu",model="tpu-v5p-slice"'
        for name, value in {"duty_cycle": 10 * chip, "memory_used": 2 * GIB, "memory_total": 16 * GIB}.items():
            lines += [f"# TYPE {name}_node gauge", f"{name}_node{{{labels}}} {value:.10e}"]
            if holder:
                space, pod = holder.split("/")
                lines.append(f'{name}{{{labels},container="main",namespace="{space}",pod="{pod}"}} {value:.10e}')
    return "\n".join(lines) + "\n"


@contextmanager
def device_plugin(text):
    """Yields the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/metrics" else 404)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/metrics"
        finally:
            server.shutdown()
