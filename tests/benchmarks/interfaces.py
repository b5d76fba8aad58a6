#!/usr/bin/env python3
"""Times the commands, requests and views that users call, in an indexed checkout. The slowest come first."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from growth import settle
from lsp import Editor
from product import BINARY, Workspace, cost_of, workspace

RUNS = 5
VIEWS = ["brief", "apis", "mistakes", "promises", "memory"]
# A name, and what to time.
Work = tuple[str, Callable[[], object]]


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def commands(space: Workspace, api: str, field: str) -> Iterator[Work]:
    for args in (
        ["check"],
        ["api", "list"],
        ["api", "list", "--unresolved"],
        ["api", "list", "--unused"],
        ["api", "map"],
        ["api", "consumers"],
        ["api", "why", api, field],
        ["api", "analyze", f"Remove {field} from {api}"],
        ["api", "history"],
        ["api", "diff", "HEAD"],
        ["ask", f"Who uses {field}?"],
        ["brief"],
        ["promises", "list"],
        ["tutor", "progress"],
        ["memory", "list"],
        ["memory", "search", field],
        ["memory", "export"],
        ["doctor"],
    ):
        yield f"precedent {' '.join(args)}", partial(cost_of, space, *args)


def requests(editor: Editor, path: Path, line: int, column: int) -> Iterator[Work]:
    document = {"textDocument": {"uri": path.as_uri()}}
    position = {"line": line, "character": column}
    span = {"start": position, "end": position}
    for method, params in {
        "hover": {"position": position},
        "references": {"position": position, "context": {"includeDeclaration": False}},
        "codeLens": {},
        "codeAction": {"range": span, "context": {"diagnostics": []}},
        "inlayHint": {"range": span},
    }.items():
        yield method, partial(editor.request, f"textDocument/{method}", timeout=600, **document, **params)
    execute = partial(editor.request, "workspace/executeCommand", timeout=600)
    for view in VIEWS:
        yield f"the {view} view", partial(execute, command="precedent.view", arguments=[{"view": view}])
    yield "a scan, as after a save", partial(execute, command="precedent.refresh", arguments=[{}])


def navigation(editor: Editor, path: Path, line: int, column: int) -> Iterator[Work]:
    """An answer with nothing in it would be quick for the wrong reason."""

    def answered(method: str, **params: object) -> None:
        if not editor.request(method, **params):
            raise SystemExit(f"{method} gave nothing at {path}:{line + 1}")

    at = {"textDocument": {"uri": path.as_uri()}, "position": {"line": line, "character": column}}
    for method in ("definition", "completion"):
        yield f"{method} in {path.name}:{line + 1}", partial(answered, f"textDocument/{method}", **at)
    yield "workspace symbols", partial(answered, "workspace/symbol", query="get")


def agent(space: Workspace, api: str, field: str) -> Iterator[Work]:
    with subprocess.Popen(
        [BINARY, "mcp"], cwd=space.root, env=space.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def call(method: str, **params: object) -> None:
            assert server.stdin and server.stdout
            message = {"jsonrpc": "2.0", "id": time.monotonic_ns(), "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
            if "error" in reply or reply["result"].get("isError"):
                raise SystemExit(f"{params}: {reply}")

        call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        for name, arguments in {
            "list_apis": {},
            "check_changes": {},
            "find_consumers": {"api": api, "field": field},
            "analyze_change": {"change": f"remove {field} from {api}"},
            "recall": {"query": field},
        }.items():
            yield f"MCP {name}", partial(call, "tools/call", name=name, arguments=arguments)


def place(root: Path, written: str) -> tuple[Path, int, int]:
    file, line, column = written.rsplit(":", 2)
    return root / file, int(line) - 1, int(column) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a git checkout")
    parser.add_argument("api", help="an API's name, as `precedent api list` gives it")
    parser.add_argument("field", help="a field that it returns")
    parser.add_argument("place", help="where that is declared, as FILE:LINE:COLUMN from the root")
    parser.add_argument("uses", nargs="*", help="places inside a URL or a key that a consumer reads, in that form")
    args = parser.parse_args()
    with workspace(args.root.resolve()) as space:
        cost_of(space, "check")
        timed = [(seconds(work), name) for name, work in commands(space, args.api, args.field)]
        timed += [(seconds(work), name) for name, work in agent(space, args.api, args.field)]
        declared, *uses = (place(space.root, written) for written in [args.place, *args.uses])
        with Editor([BINARY, "lsp"], space) as editor:
            for path in {path for path, *_ in [declared, *uses]}:
                editor.open(path)
            settle(editor)
            timed += [(seconds(work), name) for name, work in requests(editor, *declared)]
            timed += [(seconds(work), name) for use in uses for name, work in navigation(editor, *use)]
    for took, name in sorted(timed, reverse=True):
        print(f"{took * 1000:7.0f} ms  {name}")


if __name__ == "__main__":
    main()
