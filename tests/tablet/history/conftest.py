import pytest

from tests.tablet.history.repositories import Repo


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "sizes")
