import pytest

from tests.review.progress.world import World


@pytest.fixture
def world(tmp_path, imported, client, monkeypatch):
    monkeypatch.setenv("TRELLIS_HOME", str(tmp_path / "home"))
    return World(tmp_path / "t", imported, client)
