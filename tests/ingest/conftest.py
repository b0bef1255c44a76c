import pytest

from tests.ingest.conventions.tracing import Trace


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path)
