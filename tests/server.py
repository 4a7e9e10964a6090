"""A real `trellis serve`, for tests."""

import os
import re
import subprocess
import sys
import time
import urllib.request


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return value


class Server:
    def __init__(self, home, *tablets, program=(sys.executable, "-m", "trellis_web"), **env):
        self.home, self.tablets, self.program, self.port = home, tablets, program, 0
        self.env = os.environ | {"TRELLIS_HOME": str(home), "TRELLIS_LEASE_SECONDS": "4"} | env
        home.mkdir(exist_ok=True)
        self.log = home / "server.log"

    def start(self, wait=True):
        command = [*self.program, "serve", *self.tablets, "--no-browser", f"--port={self.port}"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.env, stdout=log, stderr=log, cwd=self.home
            )
        self.link = wait_until(self._printed_link)
        self.url = self.link.partition("/account/")[0]
        self.port = int(self.url.rpartition(":")[2])
        if wait:
            wait_until(self._is_healthy)
        return self

    def _printed_link(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"(http\S+/sign-in/\S+)\n", self.log.read_text())
        return found and found[1]

    def _is_healthy(self):
        try:
            return self.get("/healthz")
        except OSError:
            return False

    def get(self, path):
        with urllib.request.urlopen(self.url + path, timeout=60) as response:
            return response.read().decode()

    def command(self, *words):
        return subprocess.check_output([*self.program, *words], env=self.env, text=True).strip()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
