import pytest
from replicas import engine, sharing
from testbed.engines import ObjectStore, Postgres, Prometheus


@pytest.fixture(scope="package")
def postgres():
    with engine(Postgres) as running:
        yield running


@pytest.fixture(scope="package")
def s3():
    with engine(ObjectStore) as running:
        yield running


@pytest.fixture(scope="package")
def series():
    with engine(Prometheus) as running:
        yield running


@pytest.fixture
def stores(request):
    """Its parameter names the engines; with none, all is embedded."""
    return sharing(**{name: request.getfixturevalue(name) for name in request.param.split()})
