import json
import shutil

import pytest

from tests.review.certificates.certifying import CERTIFICATE, COUNTING, FINGERPRINT
from trellis_web.cli import main


@pytest.fixture
def counting(tmp_path):
    return shutil.copytree(COUNTING, tmp_path / "counting")


@pytest.fixture
def verify(counting, tmp_path, capsys):
    """`trellis certificate --json` on these bytes, by default the fixture's with its key."""

    def run(data=None, *options):
        (file := tmp_path / "given.json").write_bytes(data or CERTIFICATE.read_bytes())
        options += () if data or "--key" in options else ("--key", FINGERPRINT)
        status = main(["certificate", str(file), "--tablet", str(counting), "--json", *options])
        return {"status": status, **json.loads(capsys.readouterr().out)}

    return run
