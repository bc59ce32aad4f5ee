import pytest
from kube_cluster import Space, running_cluster


@pytest.fixture(scope="package")
def running_kubernetes():
    with running_cluster("dra dra-nohealth plugin") as cluster:
        yield cluster


@pytest.fixture
def kube(running_kubernetes):
    with running_kubernetes.network():
        yield running_kubernetes


@pytest.fixture
def space(kube):
    made = Space(kube)
    yield made
    made.close()
