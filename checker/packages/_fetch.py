"""Check out one git package at its pinned commit.

git runs in a sandbox, so it has limits, and neither the user's credentials nor their configuration.
"""

from pathlib import Path

from checker.packages import _host
from checker.packages._manifest import Package
from checker.packages._steps import Steps
from checker.sandbox import Command, Limits, Mount
from tablet.sources.git import redirects, require_allowed
from trellis_web.errors import Refusal

# Not every server gives out a single commit. Lake finds a package's released files by its tag.
_SCRIPT = """
set -e
url=$1 source=$2 rev=$3 tag=$4
git config --global safe.directory '*'
git init -q --template= -b main .
git config core.logAllRefUpdates false
git config gc.auto 0
git config maintenance.auto false
git remote add -- origin "$url"
git fetch -q --depth 1 -- "$source" "$rev" 2>/dev/null ||
    git fetch -q --tags -- "$source" '+refs/heads/*:refs/remotes/origin/*'
if [ -n "$tag" ]; then
    git fetch -q --depth 1 -- "$source" "refs/tags/$tag:refs/tags/$tag" 2>/dev/null || :
fi
git cat-file -e "$rev" || { echo "The repository has no commit $rev."; exit 1; }
git checkout -q --detach "$rev^{commit}"
"""


def check_out(package: Package, project: Path, folder: Path, steps: Steps) -> None:
    env = {"PATH": "/bin", "HOME": "/tmp", "GIT_TERMINAL_PROMPT": "0"}
    require_allowed(package.url)
    remote = package.url.startswith("https://")
    if remote:
        source, mounts = package.url, _host.network_mounts()
        env |= {**_host.network_env(), "GIT_ALLOW_PROTOCOL": "https", **redirects()}
    else:
        source = "/source"
        mounts = frozenset({Mount(_repository(package, project), source)})
        env |= {"GIT_ALLOW_PROTOCOL": "file"}
    folder.mkdir(parents=True)
    tag = package.input_rev if package.input_rev != package.rev else None
    command = Command(
        ["sh", "-c", _SCRIPT, "fetch", package.url, source, package.rev, tag or ""],
        folder,
        [*(mounts | _host.whole_git())],
        env,
        Limits(seconds=3600),
        network=remote,
    )
    steps.run(f"Fetching {package.name} at {package.rev[:12]}", command)


def _repository(package: Package, project: Path) -> Path:
    path = project / package.url.removeprefix("file://")
    try:
        for folder in (path / ".git", path):
            if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
                return folder
    except OSError:
        pass
    raise Refusal(f"The package {package.name} is not found: {package.url} is no git repository.")
