import pytest
from python_client import Job


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)
