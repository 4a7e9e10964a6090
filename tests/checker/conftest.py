import os

import pytest

from tests.checker.github import serving


@pytest.fixture(autouse=True)
def _checker_environment(checker_home, monkeypatch):
    monkeypatch.setenv("TRELLIS_HOME", str(checker_home))
    if not os.environ.get("DOCKER_HOST"):
        # No engine is there, so a test cannot come upon the developer's own.
        monkeypatch.setenv("DOCKER_HOST", f"unix://{checker_home}/no-engine.sock")


@pytest.fixture
def github(tmp_path, monkeypatch):
    with serving(tmp_path) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        yield server
