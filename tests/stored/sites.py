"""Commands on a site of its own, which is SQLite in its home unless it is given variables."""

import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

VERSIONS = sorted(Path(__file__).parent.glob("version-*"))


def trellis(home, *words, status=0, **env):
    """The JSON that it prints."""
    done = subprocess.run(
        [sys.executable, "-m", "trellis_web", *map(str, words), "--json"],
        env=os.environ | {"TRELLIS_HOME": str(home)} | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def tables(backup):
    """Each table's rows, as dictionaries."""
    with ZipFile(backup) as archive:
        names = (name for name in archive.namelist() if name.startswith("rows/"))
        lines = {Path(name).stem: archive.read(name).splitlines() for name in names}
    return {
        table: [dict(zip(json.loads(head), json.loads(row), strict=True)) for row in rows]
        for table, (head, *rows) in lines.items()
    }
