import pytest

from tests.controller.kit import running


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state.db"


@pytest.fixture
def api(state):
    with running(state) as client:
        yield client
