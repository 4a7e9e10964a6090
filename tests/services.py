"""A real PostgreSQL and a real Redis for tests, each on a free port and behind a password.

`scripts/with-services` installs them. A folder's conftest.py imports the fixtures:

    from tests.services import postgres, redis, shared  # noqa: F401
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from redis import Redis as RedisClient
from redis import RedisError

from tests.server import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _program(name):
    # Debian keeps PostgreSQL's own programs off the path.
    folders = [os.environ["PATH"], *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    reason = f"{name} is not installed. Run the tests through scripts/with-services."
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


class _Service:
    """`stop`, `start` and `restart` keep the port. As a context manager, it leaves nothing."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port, self.password = free_port(), secrets.token_hex(12)
        self.process, self.account = None, {}
        self.folder = Path(tempfile.mkdtemp(prefix="trellis-service-"))

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, cwd=self.folder, **self.account
            )
        wait_until(self._is_up)
        return self

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError, RedisError):
            return self._ping()

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(30)

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.close()


class Postgres(_Service):
    stop_signal = signal.SIGINT

    def __init__(self):
        initdb = _program("initdb")
        super().__init__()
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            self.account = {"user": "nobody", "extra_groups": []}
            shutil.chown(self.folder, "nobody")
            shutil.chown(self.folder / "password", "nobody")
        options = ["-U", "trellis", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        subprocess.run(
            [initdb, "-D", "data", "-E", "UTF8", "--no-locale", *options],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self.account,
        )
        self.command = [_program("postgres"), "-D", "data", "-F", "-p", str(self.port)]
        self.command += ["-h", "127.0.0.1", "-k", ""]
        self.url = self._url_of("postgres")

    def _url_of(self, name):
        return f"postgres://trellis:{self.password}@127.0.0.1:{self.port}/{name}"

    def _ping(self):
        return sql(self.url, "SELECT 1")

    def new_database(self, like=None):
        """The address of an empty database, or of a copy of the one at the address `like`."""
        name = f"trellis_{secrets.token_hex(4)}"
        template = like.rpartition("/")[2] if like else "template1"
        sql(self.url, f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url_of(name)


def sql(url, statement, *values):
    """The rows that one statement gives."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


class Redis(_Service):
    """It stores nothing, and is stopped by `kill -9`: a restart loses every message."""

    def __init__(self):
        program = _program("redis-server")
        super().__init__()
        self.command = [program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.command += ["--requirepass", self.password]
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def _ping(self):
        with RedisClient.from_url(self.url) as client:
            return client.ping()


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def shared(postgres, redis):
    """The variables of a shared site with an empty database, for each of its processes."""
    return {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
