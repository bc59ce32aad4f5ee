import os
import tempfile

import pytest
from fake_node import require
from kube_cluster import TOOLS, Cluster, Space


@pytest.fixture(scope="package")
def running_kubernetes():
    require(os.geteuid() == 0, "the Kubernetes test bed needs root")
    require(any(TOOLS.glob(".installed-*")), "Kubernetes is missing; run tests/testbed/kubernetes.sh install")
    # A short path, since it holds sockets, and an open one, since a pod's plain user reads from it.
    with tempfile.TemporaryDirectory(prefix="inquest-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o755)
        cluster = Cluster(folder, nodes="dra dra-nohealth plugin")
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.bed("down")


@pytest.fixture
def kube(running_kubernetes):
    with running_kubernetes.network():
        yield running_kubernetes


@pytest.fixture
def space(kube):
    made = Space(kube)
    yield made
    made.close()
