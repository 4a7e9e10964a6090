import shutil

import pytest


@pytest.fixture
def lean(toolchain, any_sandbox, checker_home, monkeypatch):
    """Real Lean, with empty caches and nothing to audit."""
    monkeypatch.setenv("TRELLIS_SANDBOX", any_sandbox.name)
    for folder in ("caches", "audits", "history"):
        shutil.rmtree(checker_home / folder, ignore_errors=True)
