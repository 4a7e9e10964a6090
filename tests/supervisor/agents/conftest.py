import pytest


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TRELLIS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "workspace"
    (folder / "Tablet").mkdir(parents=True)
    (folder / "Tablet/A.lean").write_text("old A\n")
    (folder / "Tablet/B.lean").write_text("old B\n")
    return folder
