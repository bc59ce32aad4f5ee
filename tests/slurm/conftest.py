import pytest
from slurm_cluster import Cluster, running


@pytest.fixture(scope="session")
def running_cluster():
    with running(Cluster) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    running_cluster.reset()
    return running_cluster
