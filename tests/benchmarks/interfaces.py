#!/usr/bin/env python3
"""Times the commands, requests and views that users call, in an indexed checkout. The slowest come first."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from lsp import Editor
from product import BINARY, Workspace, workspace
from speed import settle

RUNS = 3
VIEWS = ["brief", "apis", "mistakes", "promises", "memory"]
# A name, and what to time.
Work = tuple[str, Callable[[], object]]


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def run(space: Workspace, *args: str) -> None:
    done = subprocess.run([BINARY, *args], cwd=space.root, env=space.env, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{args} exited with {done.returncode}: {done.stderr[-300:]!r}")


def commands(space: Workspace, api: str, field: str) -> Iterator[Work]:
    for args in (
        ["check"],
        ["api", "list"],
        ["api", "list", "--unresolved"],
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
        yield f"precedent {' '.join(args)}", partial(run, space, *args)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a git checkout")
    parser.add_argument("api", help="an API's name, as `precedent api list` gives it")
    parser.add_argument("field", help="a field that it returns")
    parser.add_argument("place", help="where that is declared, as FILE:LINE:COLUMN from the root")
    args = parser.parse_args()
    file, line, column = args.place.rsplit(":", 2)
    with workspace(args.root.resolve()) as space:
        run(space, "check")
        timed = [(seconds(work), name) for name, work in commands(space, args.api, args.field)]
        with Editor([BINARY, "lsp"], space) as editor:
            editor.open(space.root / file)
            settle(editor)
            asked = requests(editor, space.root / file, int(line) - 1, int(column) - 1)
            timed += [(seconds(work), name) for name, work in asked]
    for took, name in sorted(timed, reverse=True):
        print(f"{took * 1000:7.0f} ms  {name}")


if __name__ == "__main__":
    main()
