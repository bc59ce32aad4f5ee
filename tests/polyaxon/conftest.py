import pytest
from fake_polyaxon import fake_polyaxon


@pytest.fixture
def polyaxon(tmp_path):
    with fake_polyaxon() as server:
        server.variables["INQUEST_STATE_DIR"] = str(tmp_path / "state")
        yield server
