"""A site on real PostgreSQL and Redis: a web host with a disk of its own, and workers."""

import shutil
import subprocess
import sys

import psycopg
import requests

from tests.server import Server, Worker, wait_until

# Each step is quick, but may have to compile our Lean programs first.
PATIENCE = 600


class Browser:
    """As much of Django's test client as the tests use, over HTTP."""

    def __init__(self, server):
        self.url, self.session = server.url, requests.Session()
        self.session.trust_env = False
        self.session.get(server.link, timeout=60)
        self.get("/add/")

    def get(self, path, query=None):
        response = self.session.get(self.url + path, params=query, timeout=60)
        response.raise_for_status()
        return response

    def post(self, path, fields=None, **files):
        token = {"X-CSRFToken": self.session.cookies["trellis_csrf"]}
        options = {"files": files, "headers": token, "allow_redirects": False, "timeout": 60}
        return self.session.post(self.url + path, fields, **options)

    def submit(self, path, fields=None, **files):
        """Gives the address that the form leads to."""
        response = self.post(path, fields, **files)
        assert response.status_code == 302, response.text
        return response.headers["Location"]


class Cluster:
    """The web host runs in a mount namespace of its own. There `web_disk` lies at the path of its
    home, which for everybody else stays empty, and the workers' homes are hidden. It has no Lean.
    """

    def __init__(self, folder, variables, programs):
        self.variables, self.programs = variables, programs
        self.web_disk, self.homes = folder / "web-disk", folder / "workers"
        self.web_disk.mkdir()
        self.homes.mkdir()
        home = folder / "web"
        apart = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", self.homes]
        apart += ["--bind", self.web_disk, home, "--tmpfs", self.web_disk, "--chdir", home]
        program = [*apart, sys.executable, "-m", "trellis_web"]
        self.web = Server(home, program=program, TRELLIS_LEAN="", **variables)
        self.workers = []
        self.database = psycopg.connect(variables["DATABASE_URL"], autocommit=True)

    def worker(self, name, queue):
        """Its home has only our compiled programs, which would take a minute to make again."""
        worker = Worker(self.homes / name, f"--queue={queue}", **self.variables)
        (worker.home / "programs").symlink_to(self.programs)
        self.workers.append(worker)
        return worker.start(wait=False)

    def rows(self, statement, *values):
        return self.database.execute(statement, values or None).fetchall()

    def wait_for(self, statement, *values):
        """The first row, once there is one."""

        def found():
            trouble = "SELECT error FROM jobs_job WHERE state = 'failed' UNION ALL "
            trouble += "SELECT reason FROM supervisor_run WHERE status = 'paused'"
            assert not (said := self.rows(trouble)), said
            return self.rows(statement, *values)

        return wait_until(found, PATIENCE)[0]

    def close(self):
        self.database.close()
        for program in (*self.workers, self.web):
            if process := getattr(program, "process", None):
                process.kill()
                process.wait()


def kill_and_start_again(worker):
    worker.process.kill()
    worker.process.wait()
    worker.start(wait=False)


def can_be_set_apart():
    command = ["bwrap", "--dev-bind", "/", "/", "true"]
    return shutil.which("bwrap") and subprocess.run(command, check=False).returncode == 0
