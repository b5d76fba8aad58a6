#!/usr/bin/env python3
"""Measures how Precedent's time and memory grow. Each figure is a ratio within this one run."""

import argparse
import os
import re
import shutil
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import synthetic
from lsp import Editor
from product import BINARY, Cost, Workspace, cost_of, finish, workspace

RUNS = 5
IDLE_SECONDS = 30
# A description, and whether its target is met.
Figure = tuple[str, bool]


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(*(statistics.median(getattr(it, name) for it in costs) for name in ("wall", "cpu", "megabytes")))


def median_of(measure: Callable[[], Cost], runs: int = RUNS) -> Cost:
    return median_cost([measure() for _ in range(runs)])


def check(space: Workspace) -> Cost:
    return cost_of(space, "check")


def first_index(space: Workspace) -> Cost:
    shutil.rmtree(space.env["PRECEDENT_HOME"], ignore_errors=True)
    return check(space)


def generated(work: Path, lines: int, write: Callable[[Path, int], None] = synthetic.write) -> Path:
    root = work / f"synthetic-{write.__name__}-{lines}"
    if not (root / ".git").exists():
        write(root, lines)
        Workspace(root, {}).commit()
    return root


def status_of(editor: Editor, key: str) -> float:
    found = re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{editor.server.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def cpu_of(editor: Editor) -> float:
    tasks = Path(f"/proc/{editor.server.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def settle(editor: Editor) -> None:
    # A first scan asks for another, in case a file changed before its folder was watched.
    for _ in range(2):
        editor.request("workspace/executeCommand", timeout=600, command="precedent.refresh", arguments=[{}])
        time.sleep(1.5)


def typing(root: Path) -> tuple[float, float, float]:
    """Renames a field that others read, letter by letter. Gives the median and p95 in ms, and the peak megabytes."""
    path = root / synthetic.name_of(0) / synthetic.EDITED
    text = path.read_text()
    with workspace(root) as space, Editor([BINARY, "lsp"], space) as editor:
        editor.open(path)
        settle(editor)
        times = []
        for letters in [*range(1, 21), *range(19, 0, -1)] * 5:
            start = time.perf_counter()
            editor.change(path, text.replace("getTitle", "getTitle" + "x" * letters))
            found = editor.diagnostics(path)
            times.append((time.perf_counter() - start) * 1000)
            if not any(it["code"] == "api/renamed-field" and it["severity"] == 2 for it in found):
                raise SystemExit("the first publication after an edit lacks its warning")
        return statistics.median(times), statistics.quantiles(times, n=20)[-1], status_of(editor, "VmHWM")


def keystrokes(args: argparse.Namespace) -> Iterator[Figure]:
    small, small_tail, _ = typing(generated(args.work, 10_000))
    large, large_tail, peak = typing(generated(args.work, 1_000_000))
    ratio = large / small
    yield f"keystroke: {small:.1f} ms at 10,000 lines, {large:.1f} at a million ({ratio:.2f}x)", ratio <= 2
    yield f"its p95: {small_tail:.1f} ms and {large_tail:.1f}", True
    yield f"server at a million lines: {peak:.0f} MB at most", peak < 300


def growth(args: argparse.Namespace) -> Iterator[Figure]:
    with workspace(generated(args.work, 100_000)) as small, workspace(generated(args.work, 1_000_000)) as large:
        for name, measure in (("first index", first_index), ("unchanged check", check)):
            less, more = (median_of(lambda space=space, measure=measure: measure(space), 3) for space in (small, large))
            ratio = more.wall / less.wall
            figures = f"{less.wall:.2f} s at 100,000 lines, {more.wall:.2f} at a million ({ratio:.1f}x)"
            yield f"{name}: {figures}, {more.megabytes:.0f} MB", ratio <= 12 and more.megabytes < 300


def one_application(args: argparse.Namespace) -> Iterator[Figure]:
    """The worst case: the edited class is bound to replies too, so the whole application is analysed again."""
    for lines in (100_000, 1_000_000):
        root = generated(args.work, lines, synthetic.write_as_one)
        path = root / synthetic.name_of(0) / synthetic.EDITED
        with workspace(root) as space:
            first = first_index(space)
            with Editor([BINARY, "lsp"], space) as editor:
                editor.open(path)
                settle(editor)
                start = time.perf_counter()
                editor.change(path, path.read_text().replace("getTitle", "getHeading"))
                editor.diagnostics(path)
                answered = time.perf_counter() - start
                editor.diagnostics(path, lambda found: any(it["severity"] == 2 for it in found))
                warned, peak = time.perf_counter() - start, status_of(editor, "VmHWM")
        yield f"one application of {lines:,} lines: first index {first.wall:.1f} s, {first.megabytes:.0f} MB", True
        keystroke = f"answered in {answered * 1000:.0f} ms, and warned of in {warned:.1f} s"
        yield f"a keystroke is {keystroke}; {peak:.0f} MB", True


def history(_: argparse.Namespace) -> Iterator[Figure]:
    """Each commit renames one field of one service, and is followed by a check."""
    with workspace() as space:
        synthetic.write(space.root, 10_000)
        times = []
        for commit in range(1, 1001):
            path = space.root / synthetic.name_of(commit % 4) / synthetic.EDITED
            path.write_text(re.sub(r"getOwner\d*", f"getOwner{commit}", path.read_text()))
            space.commit()
            check(space)
            if commit in (100, 1000):
                times.append(median_of(lambda: check(space), 21).wall * 1000)
    ratio = times[1] / times[0]
    yield f"check: {times[0]:.0f} ms after 100 commits, {times[1]:.0f} after 1,000 ({ratio:.2f}x)", ratio <= 1.5


def idle(_: argparse.Namespace) -> Iterator[Figure]:
    """Python's own `asyncio` and `email` packages stand for a project with no API."""
    with workspace() as space:
        for package in ("asyncio", "email"):
            shutil.copytree(Path(os.__file__).parent / package, space.root / package)
        space.commit()
        with Editor([BINARY, "lsp"], space) as editor:
            editor.open(space.root / "email/message.py")
            settle(editor)
            before = cpu_of(editor)
            time.sleep(IDLE_SECONDS)
            percent, megabytes = 100 * (cpu_of(editor) - before) / IDLE_SECONDS, status_of(editor, "VmRSS")
    yield f"idle with no API: {percent:.3f}% of a core, {megabytes:.0f} MB", percent < 0.1 and megabytes < 40


def main() -> None:
    parts = {part.__name__: part for part in (keystrokes, growth, one_application, history, idle)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where the generated workspaces are kept")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    args.work = args.work.resolve()
    missed = 0
    for name in args.only:
        for text, is_met in parts[name](args):
            print(text if is_met else f"{text}: MISSED", flush=True)
            missed += not is_met
    finish(f"{missed} targets missed", met=not missed)


if __name__ == "__main__":
    main()
