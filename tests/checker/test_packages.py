import json
import os
import shutil
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from re import compile as pattern

import pytest

from checker.packages import Packages, _build, fetch_packages
from checker.sandbox import Command
from trellis_web.errors import Refusal

pytestmark = [pytest.mark.lean, pytest.mark.slow]

SMALL = {
    "lakefile.toml": 'name = "small"\ndefaultTargets = ["Small"]\n[[lean_lib]]\nname = "Small"\n',
    "Small.lean": "def answer := 42\n",
}


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch, _checker_environment):
    monkeypatch.setenv("TRELLIS_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TRELLIS_PACKAGES", raising=False)
    return tmp_path / "home" / "packages"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def git(folder, *words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *who, *words], cwd=folder, env=env, text=True).strip()


def publish(folder, files, name="small", **more):
    """Commit the files, and give the manifest's entry for that commit."""
    git(write(folder, files), "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Publish")
    rev = git(folder, "rev-parse", "HEAD")
    entry = {"type": "git", "name": name, "url": str(folder), "rev": rev, "inputRev": "main"}
    return entry | {"inherited": False} | more


def project(folder, entries, source="import Small\nexample : answer = 42 := rfl\n"):
    lakefile = 'name = "top"\ndefaultTargets = ["Top"]\n[[lean_lib]]\nname = "Top"\n'
    for entry in (entry for entry in reversed(entries) if not entry["inherited"]):
        lakefile += f'[[require]]\nname = "{entry["name"].strip("«»")}"\n'
        if entry["type"] == "git":
            lakefile += f'git = "{entry["url"]}"\nrev = "{entry["inputRev"]}"\n'
        else:
            lakefile += f'path = "{entry["dir"]}"\n'
    manifest = {"version": "1.1.0", "packagesDir": ".lake/packages", "packages": entries}
    files = {"lakefile.toml": lakefile, "lake-manifest.json": json.dumps(manifest)}
    return write(folder, files | {"Top.lean": source})


def run(folder, packages, toolchain, sandbox, script="lake build"):
    packages.show_to_lake(folder)
    env = toolchain.env | {"PACKAGES": ":".join(packages.lean_path)}
    mounts = [*toolchain.mounts, *packages.mounts]
    return sandbox.run(Command(["sh", "-c", script], folder, mounts, env))


def entries_of(store):
    return [path for path in store.iterdir() if path.is_dir()]


class Recording:
    def __init__(self, sandbox):
        self.name, self.sandbox, self.commands = sandbox.name, sandbox, []

    def run(self, command, on_line=None, stop=None):
        self.commands.append(command)
        return self.sandbox.run(command, on_line, stop)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves tmp_path/served over https on loopback, under a certificate of its own."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subprocess.run(
        [
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
        ],
        check=True,
        capture_output=True,
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        httpd.socket = context.wrap_socket(httpd.socket, server_side=True)
        threading.Thread(target=httpd.serve_forever, args=[0.05]).start()
        yield f"https://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_pinned_package_is_built_once_and_mounted_read_only(tmp_path, toolchain, sandbox):
    entry = publish(tmp_path / "small", SMALL)
    publish(tmp_path / "small", {"Small.lean": "def answer := 43\n"})
    top = project(tmp_path / "top", [entry])
    recording = Recording(sandbox)
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: fetch_packages(top, toolchain, recording), range(2))
    assert first == second
    assert sum(entry["rev"] in command.argv for command in recording.commands) == 1
    assert not any(command.network for command in recording.commands)

    shutil.rmtree(tmp_path / "small")
    packages = fetch_packages(top, toolchain, None)
    built = run(
        top, packages, toolchain, sandbox, "lake build && LEAN_PATH=$PACKAGES lean Top.lean"
    )
    assert built.exit_code == 0, built.log
    assert "warning" not in built.log
    shutil.rmtree(top / ".lake")
    altered = run(top, packages, toolchain, sandbox, "echo >$PACKAGES/Small.olean")
    assert "Read-only file system" in altered.log


@pytest.mark.thorough
def test_packages_of_packages_and_other_libraries_can_be_imported(tmp_path, toolchain, any_sandbox):
    inner = {f"lean/{name}": text for name, text in SMALL.items()}
    small = publish(tmp_path / "small", inner, inherited=True, subDir="lean")
    lakefile = f"""import Lake
open Lake DSL
package «mid-way»
require small from git "{small["url"]}" @ "main" / "lean"
lean_lib Middle
lean_lib Broken
"""
    files = {"Middle.lean": "import Small\ndef twice := 2 * answer", "Broken.lean": "nonsense"}
    middle = publish(tmp_path / "middle", files | {"lakefile.lean": lakefile}, "«mid-way»")
    own = {"type": "path", "name": "own", "dir": "vendor/./own", "inherited": False}
    source = "import Middle\nimport Own\nexample : twice + one = 85 := rfl\n"
    top = project(tmp_path / "top", [own, middle, small], source)
    own_lakefile = 'name = "own"\n[[lean_lib]]\nname = "Own"\n'
    write(top / "vendor/own", {"lakefile.toml": own_lakefile, "Own.lean": "def one := 1"})
    packages = fetch_packages(top, toolchain, any_sandbox)
    script = "lake build && LEAN_PATH=$PACKAGES lean Top.lean"
    built = run(top, packages, toolchain, any_sandbox, script)
    assert built.exit_code == 0, built.log


def test_only_fetches_have_a_network(tmp_path, toolchain, sandbox, server, monkeypatch):
    """A stand-in for Mathlib: its `cache get` downloads a file that the library needs."""
    lakefile = SMALL["lakefile.toml"] + '[[lean_exe]]\nname = "cache"\nroot = "Cache"\n'
    cache = f"""def main : IO Unit := discard <| IO.Process.run
      {{ cmd := "curl", args := #["-fsSo", ".lake/packages/small/got", "{server}/got"] }}"""
    files = {
        "lakefile.toml": lakefile,
        "Cache.lean": cache,
        "Small.lean": 'def answer := (include_str "got").length',
    }
    entry = publish(tmp_path / "served" / "small", files, url=f"{server}/small/.git")
    git(tmp_path / "served" / "small", "update-server-info")
    write(tmp_path / "served", {"got": "x" * 42})
    monkeypatch.setattr(_build, "_MATHLIB", pattern(".*"))
    top = project(tmp_path / "top", [entry])
    recording = Recording(sandbox)
    packages = fetch_packages(top, toolchain, recording)
    online = [command.argv[-1] for command in recording.commands if command.network]
    assert online == ["main", "get"]
    built = run(top, packages, toolchain, sandbox)
    assert built.exit_code == 0, built.log


def test_a_package_that_does_not_build_leaves_nothing(tmp_path, toolchain, any_sandbox, store):
    entry = publish(tmp_path / "small", SMALL | {"Small.lean": "def answer := nonsense"})
    with pytest.raises(Refusal, match=r"(?s)Building the packages failed.*nonsense"):
        fetch_packages(project(tmp_path / "top", [entry]), toolchain, any_sandbox)
    assert entries_of(store) == []


def test_a_build_cannot_have_a_folder_of_the_host_mounted(tmp_path, toolchain, any_sandbox, store):
    private = write(tmp_path / "private", {"secret": "s"})

    class Swapping(Recording):
        def run(self, command, on_line=None, stop=None):
            outcome = super().run(command, on_line, stop)
            if "env" in command.argv:
                shutil.rmtree(command.work / ".lake" / "packages")
                (command.work / ".lake" / "packages").symlink_to(private)
            return outcome

    top = project(tmp_path / "top", [publish(tmp_path / "small", SMALL)])
    with pytest.raises(Refusal, match="replaced the folder"):
        fetch_packages(top, toolchain, Swapping(any_sandbox))
    assert entries_of(store) == []
    assert (private / "secret").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"rev": "1" * 40}, "has no commit 1111"), ({"url": "./nowhere"}, "no git repository")],
)
def test_a_pin_that_cannot_be_had_is_named(tmp_path, toolchain, any_sandbox, change, message):
    top = project(tmp_path / "top", [publish(tmp_path / "small", SMALL) | change])
    with pytest.raises(Refusal, match=message):
        fetch_packages(top, toolchain, any_sandbox)


def test_a_fetch_can_be_cancelled(tmp_path, toolchain, any_sandbox, store):
    top = project(tmp_path / "top", [publish(tmp_path / "small", SMALL)])
    stop = threading.Event()
    with pytest.raises(Refusal, match="cancelled"):
        fetch_packages(top, toolchain, any_sandbox, lambda line: stop.set(), stop)
    assert entries_of(store) == []


def test_no_packages_cost_nothing(tmp_path):
    assert fetch_packages(tmp_path, None, None) == Packages()
    assert fetch_packages(project(tmp_path / "top", []), None, None) == Packages()
    assert not Path(os.environ["TRELLIS_HOME"]).exists()
