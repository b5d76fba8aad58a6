"""Loaded before a student's program. Notes where it is when asked, and the sizes of its values when it fails.

Only modules that Python has already loaded are imported, so a student's own `json.py` or `random.py` changes nothing.
"""

import _thread
import os
import sys
import time

FOLDER = os.path.dirname(os.path.abspath(__file__))
MAIN_THREAD = _thread.get_ident()


def publish(name: str, rows: "list[tuple[object, ...]]") -> None:
    path = os.path.join(FOLDER, name)
    with open(path + ".part", "w", encoding="utf-8", errors="replace") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in rows)
    os.replace(path + ".part", path)


def watch() -> None:
    while not os.path.exists(os.path.join(FOLDER, "where")):
        time.sleep(0.05)
    frame = sys._current_frames().get(MAIN_THREAD)
    rows: list[tuple[object, ...]] = []
    while frame:
        # A jump back to the top of a loop can have no line of its own.
        code = frame.f_code
        lines = [n for start, _, n in getattr(code, "co_lines", tuple)() if n and start <= frame.f_lasti]
        rows.append((frame.f_lineno or (lines or [code.co_firstlineno])[-1], code.co_name, code.co_filename))
        frame = frame.f_back
    publish("stack", rows)


def note_values(error: BaseException) -> None:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    rows: list[tuple[object, ...]] = []
    for name, value in {**trace.tb_frame.f_globals, **trace.tb_frame.f_locals}.items() if trace else ():
        # Exact types only: measuring anything else would run the student's code again.
        if type(value) in (list, tuple, str):
            rows.append((name, "length", len(value)))
        elif type(value) is int and abs(value) < 2**62:
            rows.append((name, "number", value))
    publish("values", rows)


def install() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    os.environ["PYTHONPATH"] = os.environ.get("PYTHONPATH", "").partition(os.pathsep)[2]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # The installation's own file of this name, if it has one.
    except ImportError:
        sys.modules[__name__] = this
    report = sys.excepthook

    def on_failure(kind: "type[BaseException]", error: BaseException, _: object) -> None:
        report(kind, error, error.__traceback__)
        try:
            note_values(error)
        except (OSError, MemoryError):
            pass

    sys.excepthook = on_failure
    _thread.start_new_thread(watch, ())


install()
