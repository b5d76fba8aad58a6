#!/usr/bin/env python3
"""Times Precedent on real systems, as multiples of one bare tree-sitter parse of each system's own sources.

first:   `check` of one removal with no memory or cache, as in a pull request
map:     `api list` with no memory or cache
edited:  `check` of that removal once the map is known
warning: from that removal, unsaved, to the editor's warning

Commands are measured in CPU time. The editor's warning is measured on the clock, so run this on a quiet machine.
Needs GNU time, and `pip install tree-sitter tree-sitter-{java,python,javascript,typescript}`.
"""

import argparse
import json
import re
import statistics
import subprocess
import time
from dataclasses import astuple, dataclass
from pathlib import Path

import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from lsp import Editor
from product import BINARY, LABELS, Json, Workspace, cost_of, finish, workspace
from systems import changed, folder, lay_out
from tree_sitter import Language, Parser

GRAMMARS = {
    ".java": tree_sitter_java.language,
    ".py": tree_sitter_python.language,
    ".js": tree_sitter_javascript.language,
    ".jsx": tree_sitter_javascript.language,
    ".ts": tree_sitter_typescript.language_typescript,
    ".tsx": tree_sitter_typescript.language_tsx,
    ".vue": tree_sitter_typescript.language_typescript,
}
NOT_OWN = re.compile(r"(^|/)(\.[^/]+|tests?|__tests__|e2e|node_modules|vendor|dist|build)/|\.(min|spec|test)\.")
CHECK = ("check", "--base", "HEAD")
SCRIPT = re.compile(rb"<script[^>]*>(.*?)</script>", re.DOTALL)


@dataclass
class Seconds:
    parse: float
    first: float
    map: float
    edited: float


def bare_parse(root: Path) -> tuple[float, int]:
    parsers = {suffix: Parser(Language(grammar())) for suffix, grammar in GRAMMARS.items()}
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=root).decode().split("\0")
    seconds, lines = 0.0, 0
    for path in (root / name for name in names if Path(name).suffix in parsers and not NOT_OWN.search(name)):
        text = b"".join(SCRIPT.findall(path.read_bytes())) if path.suffix == ".vue" else path.read_bytes()
        if len(text) <= 200 * (text.count(b"\n") + 1):  # Longer lines mean a bundle.
            started = time.process_time()
            parsers[path.suffix].parse(text)
            seconds += time.process_time() - started
            lines += text.count(b"\n")
    return seconds, lines


def cost(space: Workspace, *args: str) -> tuple[float, int]:
    measured = cost_of(space, *args)
    return measured.cpu, int(measured.megabytes)


def time_to_warning(space: Workspace, provider: Json) -> float | None:
    """From the unsaved removal to its warning, in a server that has finished indexing. None if no warning comes."""
    path = space.root / folder(provider["repo"], provider["file"])
    with changed(space, provider):
        after = path.read_bytes().decode()
    with Editor([BINARY, "lsp"], space) as editor:
        editor.open(path)
        place = {"textDocument": {"uri": path.as_uri()}, "position": {"line": 0, "character": 0}}
        try:
            editor.request("textDocument/references", **place, context={"includeDeclaration": False})
            time.sleep(2)
            started = time.monotonic()
            editor.change(path, after)
            editor.diagnostics(path, lambda found: any(item.get("severity", 1) <= 2 for item in found))
        except TimeoutError:
            return None
        return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--labels", type=Path, default=LABELS / "changes", help="holds cases.json")
    parser.add_argument("--clones", type=Path, help="holds a git clone of each repository, named OWNER+NAME")
    parser.add_argument("--work", type=Path, required=True, help="where the systems are laid out and kept")
    parser.add_argument("--only", default="", help="a regular expression for the systems to run")
    parser.add_argument("--first", type=float, default=3.0, help="the most bare parses, over all systems")
    parser.add_argument("--map", type=float, default=5.0, help="likewise")
    parser.add_argument("--edited", type=float, default=0.5, help="likewise")
    parser.add_argument("--warning", type=float, default=0.25, help="the most bare parses, at the median")
    parser.add_argument("--megabytes", type=int, default=300, help="the peak of any command")
    args = parser.parse_args()

    removals: dict[str, Json] = {}
    for case in json.loads((args.labels / "cases.json").read_text()):
        is_removal = case["verdict"] == "used" and case.get("kind", "remove-field") == "remove-field"
        in_one_file = all("file" not in edit for edit in case["provider"].get("edits", []))
        if is_removal and in_one_file and re.search(args.only, case["system"]):
            removals.setdefault(case["system"], case)

    rows: list[Seconds] = []
    warnings: list[float] = []
    peak = 0
    for name, case in removals.items():
        root = args.work.resolve() / name
        lay_out(case, args.clones, root)
        with workspace(root) as space:
            space.git("checkout", "-q", "--", ".")
            parse, lines = bare_parse(root)
            with changed(space, case["provider"]):
                first, first_size = cost(space, *CHECK)
        with workspace(root) as space:
            whole, whole_size = cost(space, "api", "list")
            cost(space, *CHECK)
            with changed(space, case["provider"]):
                edited, edited_size = cost(space, *CHECK)
        with workspace(root) as space:
            cost(space, "api", "list")
            warning = time_to_warning(space, case["provider"])
        rows.append(Seconds(parse, first, whole, edited))
        warnings += [] if warning is None else [warning / parse]
        size = max(first_size, whole_size, edited_size)
        peak = max(peak, size)
        said = "none" if warning is None else f"{warning * 1000:.0f} ms"
        print(
            f"{name}: {lines:,} lines, parse {parse:.2f} s, first {first:.2f} s, map {whole:.2f} s, "
            f"edited {edited:.2f} s, {size} MB, warning {said}",
            flush=True,
        )

    total = Seconds(*(sum(column) for column in zip(*map(astuple, rows), strict=True)))
    first, whole, edited = (seconds / total.parse for seconds in (total.first, total.map, total.edited))
    median = statistics.median(warnings) if warnings else float("inf")
    finish(
        f"{len(rows)} systems, in bare parses: first {first:.1f}, map {whole:.1f}, edited {edited:.2f}, "
        f"warning {median:.2f} ({len(warnings)} came); peak {peak} MB",
        met=first <= args.first
        and whole <= args.map
        and edited <= args.edited
        and median <= args.warning
        and len(warnings) >= len(rows) - 1
        and peak <= args.megabytes,
    )


if __name__ == "__main__":
    main()
