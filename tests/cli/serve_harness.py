"""What the tests of `linecost serve` share: a client of the test's own server, and a cache in the test's folder."""
import base64
import http.client
import json
import os
import time
import urllib.parse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

from harness import LINECOST, PATIENCE, Case, Running, Word

T = TypeVar("T")


def eventually(probe: Callable[[], T]) -> T:
    """The first value that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.03)
    return value


class Client:
    def __init__(self, running: Running) -> None:
        running.expect("http://")
        start = running.matched - len("http://")
        running.expect("\n")
        self.url = running.output[start:running.matched].decode().strip()
        parts = urllib.parse.urlsplit(self.url)
        assert parts.hostname == "127.0.0.1" and parts.port
        self.port, self.token, self.running = parts.port, parts.query.removeprefix("token="), running

    def request(self, method: str, path: str, body: str | bytes = b"", headers: Mapping[str, str] = {},
                **query: str | None) -> tuple[int, bytes]:
        values = {name: value for name, value in ({"token": self.token} | query).items() if value is not None}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, f"{path}?{urllib.parse.urlencode(values)}",
                               body.encode() if isinstance(body, str) else body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def ask(self, method: str, path: str, body: str | bytes = b"", **query: str) -> bytes:
        status, answer = self.request(method, path, body, **query)
        assert status == 200, (status, answer)
        return answer

    def state(self) -> Any:
        return json.loads(self.ask("GET", "/state"))

    def output(self) -> str:
        return self.ask("GET", "/output").partition(b"\n")[2].decode(errors="replace")

    def start(self, text: str, awaited: str = "", **query: str) -> None:
        self.ask("POST", "/run", text, **query)
        eventually(lambda: awaited in self.output())

    def ending(self) -> Any:
        eventually(lambda: self.state()["run"]["phase"] not in ("waiting", "running"))
        return self.state()["run"]

    def run(self, text: str, **query: str) -> Any:
        self.start(text, **query)
        return self.ending()

    def stop(self) -> Any:
        self.ask("POST", "/stop")
        return self.ending()


class ServeCase(Case):
    """No desktop is in sight, so no browser opens."""

    def setUp(self) -> None:
        super().setUp()
        self.reports = self.folder / "cache 100%p/linecost/reports"
        self.enterContext(mock.patch.dict(os.environ, {"XDG_CACHE_HOME": str(self.reports.parents[1]), "DISPLAY": "",
                                                       "WAYLAND_DISPLAY": "", "SSH_CONNECTION": ""}))

    def launch(self, *command: Word, on_terminal: bool = False) -> Running:
        running = Running(command, self.folder, on_terminal)
        self.addCleanup(running.close)
        return running

    def serve(self, *arguments: Word) -> Client:
        return Client(self.launch(LINECOST, "serve", *arguments))

    def unpack(self, report: str) -> Path:
        """The profile that a saved report holds."""
        path = self.folder / "unpacked.lcp"
        path.write_bytes(base64.b64decode(Path(report).read_text().rpartition('x-linecost">')[2].partition("<")[0]))
        return path

    def download(self, client: Client) -> Path:
        path = self.folder / "downloaded.lcp"
        path.write_bytes(client.ask("GET", "/profile"))
        return path
