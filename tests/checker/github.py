"""A stand-in for github.com on loopback. It is a proxy that answers every request itself."""

import os
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), self.server.tls.wrap_socket(self.request, server_side=True) as line:
            _Handler(line, self.client_address, self.server, directory=self.directory)

    def do_GET(self):
        self.server.asked.append(self.path)
        if self.server.refuses(self.path):
            self.send_error(400)
        elif self.path.startswith("/leanprover") and self.path.endswith("git-upload-pack"):
            self._answer_git()
        else:
            super().do_GET()

    do_POST = do_GET

    def _answer_git(self):
        """With filters and single commits. Other owners' repositories are served as plain files."""
        path, _, query = self.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        argv = ["git", "-c", "uploadpack.allowFilter=true", "http-backend"]
        answer = subprocess.check_output(argv, input=body, env=env)
        size = len(answer.partition(b"\r\n\r\n")[2])
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n%b" % (size, answer))

    def log_message(self, *_):
        pass


@contextmanager
def serving(place):
    """It serves `folder`, notes the paths `asked` for, and fails those that it `refuses`."""
    key, certificate = place / "key.pem", place / "certificate.pem"
    subprocess.run(
        [
            *("/usr/bin/openssl", "req", "-x509", "-nodes", "-subj", "/CN=github.com"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
            *("-addext", "subjectAltName=DNS:github.com", "-keyout", key, "-out", certificate),
        ],
        check=True,
        capture_output=True,
    )
    handler = partial(_Handler, directory=place / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(certificate, key)
        server.folder, server.certificate = place / "served", certificate
        server.asked, server.refuses = [], lambda path: False
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()
