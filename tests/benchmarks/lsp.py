"""A minimal editor: talks to any language server over standard input and output."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from product import Json, Workspace

LANGUAGES = {".py": "python", ".java": "java", ".md": "markdown", ".js": "javascript", ".ts": "typescript"}
CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["", "quickfix"]}}},
    },
    "window": {"showDocument": {"support": True}},
}


class Editor:
    def __init__(self, command: list[str], space: Workspace) -> None:
        self.server = subprocess.Popen(
            command,
            cwd=space.root,
            env=space.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.inbox: queue.Queue[Json] = queue.Queue()
        self.versions: dict[Path, int] = {}
        self.last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        root = space.root.as_uri()
        folders = [{"uri": root, "name": "project"}]
        self.request("initialize", processId=None, rootUri=root, workspaceFolders=folders, capabilities=CAPABILITIES)
        self.notify("initialized")

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()
        self.server.wait()

    def _read(self) -> None:
        assert self.server.stdout
        length = 0
        for line in iter(self.server.stdout.readline, b""):
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                body = self.server.stdout.read(length)
                # A server that is killed may end in the middle of a message.
                if len(body) == length:
                    self.inbox.put(json.loads(body))

    def _send(self, **message: object) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def notify(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def request(self, method: str, timeout: float = 20, **params: object) -> Any:
        self.last_id += 1
        self._send(id=self.last_id, method=method, params=params)
        reply = self.until(lambda message: "method" not in message and message["id"] == self.last_id, timeout)
        return reply.get("result")

    def until(self, wanted: Callable[[Json], bool], timeout: float = 20) -> Json:
        """Answers the server's requests until the wanted message comes."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                message = self.inbox.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise TimeoutError(f"the awaited message did not come in {timeout} s") from None
            if "id" in message and "method" in message:
                items = (message.get("params") or {}).get("items", [])
                replies = {"workspace/configuration": [None] * len(items), "window/showDocument": {"success": True}}
                self._send(id=message["id"], result=replies.get(message["method"]))
            if wanted(message):
                return message

    def open(self, path: Path) -> None:
        self.versions[path] = 1
        document = {"uri": path.as_uri(), "languageId": LANGUAGES.get(path.suffix, "plaintext"), "version": 1}
        self.notify("textDocument/didOpen", textDocument=document | {"text": path.read_bytes().decode()})

    def change(self, path: Path, text: str, span: tuple[int, int, int] | None = None) -> None:
        """Replaces the whole text, or the span (line, first column, end column)."""
        self.versions[path] += 1
        edit: Json = {"text": text}
        if span:
            line, start, end = span
            edit["range"] = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[edit])

    def diagnostics(self, path: Path, wanted: Callable[[list[Json]], bool] = lambda _: True) -> list[Json]:
        """Waits for diagnostics on the document's newest version that satisfy `wanted`."""

        def matches(message: Json) -> bool:
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            params = message["params"]
            current = params["uri"] == path.as_uri() and params.get("version") == self.versions.get(path)
            return current and wanted(params["diagnostics"])

        found: list[Json] = self.until(matches)["params"]["diagnostics"]
        return found
