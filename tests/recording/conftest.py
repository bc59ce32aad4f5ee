import pytest
from recorded import Recorded


@pytest.fixture
def recorded(tmp_path):
    return Recorded(tmp_path)
