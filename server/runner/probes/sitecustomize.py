"""Loaded before a student's program. Notes where it is when asked, what it printed, and its values when it fails.

Only modules that are built into Python are imported, so a student's own `json.py` or `random.py` changes nothing.
"""

import _signal
import _thread
import atexit
import os
import sys
import time

import precedent_cases
from precedent_values import describe, is_data, is_own, kind_of, point, statement_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from precedent_values import Json

FOLDER = os.path.dirname(os.path.abspath(__file__))
MAIN_THREAD = _thread.get_ident()
# Any of `asserts`, `writes` and `command`.
WANTS = os.environ.get("PRECEDENT_PROBE_WANTS", "").split()
# It is never sent. Its handler is a way to run code on the main thread.
SIGNAL: "Any" = getattr(_signal, "SIGURG", None) or getattr(_signal, "SIGBREAK", 0)
ESCAPES = {code: "\\u%04x" % code for code in (*range(32), ord('"'), ord("\\"))}
MOST_PASSES, MOST_STEPS, MOST_WRITES = 24, 20_000, 20_000

passes: "list[Json]" = []
writes: "list[Json]" = []


def to_json(value: "Any") -> str:
    if isinstance(value, dict):
        return "{" + ",".join(to_json(key) + ":" + to_json(item) for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    if isinstance(value, str):
        return '"' + value.translate(ESCAPES) + '"'
    return "null" if value is None else str(value).lower()


def publish(name: str, text: str) -> None:
    path = os.path.join(FOLDER, name)
    try:
        with open(path + ".part", "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
        os.replace(path + ".part", path)
    except OSError:
        pass


def publish_notes() -> None:
    notes = {"cases": precedent_cases.cases, "crashes": precedent_cases.crashes, "passes": passes, "writes": writes}
    if any(notes.values()):
        publish(f"notes-{os.getpid()}.json", to_json({name: list(rows) for name, rows in notes.items()}))


def outwards(frame: "FrameType | None") -> "list[FrameType]":
    frames = []
    while frame:
        if not frame.f_code.co_filename.startswith(FOLDER):
            frames.append(frame)
        frame = frame.f_back
    return frames


def line_of(frame: "FrameType") -> int:
    # A jump back to the top of a loop can have no line of its own.
    code = frame.f_code
    lines = [n for start, _, n in getattr(code, "co_lines", tuple)() if n and start <= frame.f_lasti]
    return frame.f_lineno or (lines or [code.co_firstlineno])[-1]


class LoopSampler:
    """Notes the variables each time that a running frame comes to the top of a `while`."""

    def __init__(self) -> None:
        self.steps = 0
        self.seen: dict[tuple[str, int], int] = {}

    def start(self, number: int, frame: "FrameType | None") -> None:
        precedent_cases.tracer.stop()
        sys.settrace(lambda *_: None)
        for each in filter(is_own, outwards(frame)):
            each.f_trace, each.f_trace_lines = self.on_event, True

    def on_event(self, frame: "FrameType", event: str, argument: object) -> "Any":
        self.steps += 1
        if self.steps > MOST_STEPS:
            return sys.settrace(None)
        place = (frame.f_code.co_filename, frame.f_lineno or 0)
        if place not in self.seen:
            statement = statement_at(*place)
            self.seen[place] = 0 if kind_of(statement) == "While" and statement.lineno == place[1] else MOST_PASSES
        if event == "line" and self.seen[place] < MOST_PASSES:
            self.seen[place] += 1
            code, known = frame.f_code, {**frame.f_globals, **frame.f_locals}
            names = (*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names)
            values = [describe(name, known[name]) for name in names if name in known and is_data(known[name])]
            passes.append({"at": point(frame, place[1]), "values": values})
        return self.on_event


def watch(sampler: LoopSampler) -> None:
    has_window = False
    while not os.path.exists(os.path.join(FOLDER, "where")):
        time.sleep(0.05)
        if not has_window and ("_tkinter" in sys.modules or "pygame" in sys.modules):
            has_window = True
            publish("window", "")
    frames = outwards(sys._current_frames().get(MAIN_THREAD))
    # A command may start several Pythons, of which one runs the student's code.
    if "command" in WANTS and not any(map(is_own, frames)):
        return
    rows = [f"{line_of(frame)}\t{frame.f_code.co_name}\t{frame.f_code.co_filename}\n" for frame in frames]
    if sys.version_info >= (3, 10) and _signal.getsignal(SIGNAL) == sampler.start:
        _thread.interrupt_main(SIGNAL)
        deadline = time.monotonic() + 0.6
        while sampler.steps <= MOST_STEPS and time.monotonic() < deadline:
            time.sleep(0.02)
    publish_notes()
    publish("stack", "".join(rows))


def note_writes() -> None:
    """Notes which line writes at each place of the output."""
    write, line, column = sys.stdout.write, 0, 0

    def noted(text: str) -> int:
        nonlocal line, column
        count = write(text)
        frame = next(filter(is_own, outwards(sys._getframe(1))), None) if len(writes) < MOST_WRITES else None
        if frame and text:
            writes.append({"line": line, "column": column, "at": point(frame, frame.f_lineno)})
        line += text.count("\n")
        column = len(text.rpartition("\n")[2]) + (0 if "\n" in text else column)
        return count

    sys.stdout.write = noted  # type: ignore[method-assign, assignment]


def on_exit() -> None:
    # Python leaves an uncaught error here, and so does tkinter with one from a callback.
    error = getattr(sys, "last_value", None)
    if error is not None and not precedent_cases.tracer.test:
        precedent_cases.finish(error)
    precedent_cases.tracer.stop()
    publish_notes()


def install() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # The installation's own file of this name, if it has one.
    except ImportError:
        sys.modules[__name__] = this
    if "command" in WANTS:
        sys.path.append(FOLDER)  # pytest finds its plugin there.
    else:
        os.environ["PYTHONPATH"] = os.environ.get("PYTHONPATH", "").partition(os.pathsep)[2]
    sampler = LoopSampler()
    if SIGNAL:
        _signal.signal(SIGNAL, sampler.start)
    sys.meta_path.insert(0, precedent_cases.UnittestHook())
    atexit.register(on_exit)
    _thread.start_new_thread(watch, (sampler,))
    if "writes" in WANTS:
        note_writes()
    if "asserts" in WANTS:
        precedent_cases.tracer.start("")


install()
