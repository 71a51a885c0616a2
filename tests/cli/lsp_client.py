"""The editor's side of `linecost lsp`, for tests and benchmarks."""
import json
import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any

# Only a hang takes this many seconds.
PATIENCE = 90


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def span(line: int, column: int, end_line: int, end_column: int) -> dict[str, Any]:
    return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}


class Refused(Exception):
    """The server answered with an error."""


class Client:
    def __init__(self, linecost: Path, root: Path, *options: str) -> None:
        self.root = root
        self.process = subprocess.Popen([linecost, "lsp", *options], cwd=root, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.unread = b""
        self.unclaimed: list[Any] = []
        self.requests = 0

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()

    def write(self, data: bytes) -> None:
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method: str, params: Any, **more: Any) -> None:
        self.write(framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()))

    def read(self) -> Any:
        while True:
            header, blank, rest = self.unread.partition(b"\r\n\r\n")
            if blank and len(rest) >= (length := int(header.removeprefix(b"Content-Length: "))):
                self.unread = rest[length:]
                self.arrived_at = time.perf_counter()
                return json.loads(rest[:length].decode())
            ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
            if not ready or not (more := os.read(self.process.stdout.fileno(), 1 << 20)):
                raise AssertionError(f"the server {'has ended' if ready else 'hangs'}")
            self.unread += more

    def claim(self, **fields: Any) -> Any:
        """The first message with those fields that no call has returned yet. A field that is absent is None."""
        while True:
            for index, message in enumerate(self.unclaimed):
                if all(message.get(name) == value for name, value in fields.items()):
                    return self.unclaimed.pop(index)
            self.unclaimed.append(self.read())

    def ask(self, method: str, params: Any = None) -> Any:
        self.requests += 1
        self.notify(method, params, id=self.requests)
        reply = self.claim(id=self.requests, method=None)
        if "error" in reply:
            raise Refused(f"{reply['error']['code']}: {reply['error']['message']}")
        return reply["result"]

    def start(self, **params: Any) -> None:
        self.capabilities = self.ask("initialize", {"rootUri": self.root.as_uri(), **params})["capabilities"]
        self.notify("initialized", {})
        self.first_profile = self.next_profile()

    def next_profile(self) -> Any:
        return self.claim(method="linecost/profileChanged")["params"]

    def command(self, name: str, *arguments: Any) -> Any:
        return self.ask("workspace/executeCommand", {"command": f"linecost.{name}", "arguments": arguments})

    def open(self, path: Path, text: str) -> None:
        """Later calls are about this document."""
        self.document = {"uri": path.as_uri()}
        self.notify("textDocument/didOpen", {"textDocument": self.document | {"version": 1, "text": text}})

    def change(self, text: str, *where: int) -> None:
        change = {"text": text} | ({"range": span(*where)} if where else {})
        self.notify("textDocument/didChange",
                    {"textDocument": self.document | {"version": 2}, "contentChanges": [change]})

    def about(self, method: str, **params: Any) -> Any:
        return self.ask(method, {"textDocument": self.document, **params})

    def hints(self, first: int = 0, end: int = 1_000_000) -> dict[tuple[int, int], str]:
        found = self.about("textDocument/inlayHint", range=span(first, 0, end, 0))
        return {(hint["position"]["line"], hint["position"]["character"]): hint["label"] for hint in found}

    def hover(self, line: int) -> str | None:
        found = self.about("textDocument/hover", position={"line": line, "character": 0})
        return found and found["contents"]["value"]
