"""Follows each assertion or test: the call that it made, the lines that ran, and how it ended.

This is also a pytest plugin. PYTEST_DONT_REWRITE
"""

import os
import sys

from precedent_values import (
    BODIES,
    Evaluator,
    Unknown,
    arguments,
    describe,
    is_own,
    kind_of,
    point,
    source_of,
    statement_at,
    values_on_line,
    walk,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from precedent_values import Json

# Following costs time. So comparisons are watched for this many events of a case, and tracing ends after that many.
MOST_COMPARED, MOST_EVENTS = 2_000, 400_000
# Near the recursion limit, the tracer's own frames would show in the student's traceback.
MOST_DEPTH = 200
MOST_CASES = 400
CALLS_SHOWN = 4
IS_GENERATOR = 0x20
IMPLIED = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}

cases: "list[Json]" = []
crashes: "list[Json]" = []


def is_checker(frame: "FrameType") -> bool:
    """Whether this is the code that tries the student's functions, and not one of them."""
    name, file = frame.f_code.co_name, os.path.basename(frame.f_code.co_filename)
    return name in ("<module>", "main") or name.startswith("test") or file.startswith("test") or "_test." in file


def assertion_method(statement: "Any") -> str:
    call = statement.value if kind_of(statement) == "Expr" else None
    name = getattr(getattr(call, "func", None), "attr", "")
    return name if name.startswith("assert") else ""


class Case:
    def __init__(self) -> None:
        self.events = 0
        self.lines: dict[tuple[str, int], Json] = {}
        self.ties: dict[tuple[str, int], Json] = {}
        self.calls: list[tuple[Json, object]] = []
        self.results: dict[str, list[object]] = {}


class Tracer:
    def __init__(self) -> None:
        self.case, self.test, self.depth, self.events = Case(), "", 0, 0
        self.is_on = False
        self.comparisons: dict[tuple[str, int], list[Any]] = {}

    def start(self, test: str) -> None:
        self.case, self.test, self.depth, self.events = Case(), test, 0, 0
        # A debugger or a coverage tool comes first.
        if len(cases) < MOST_CASES and (self.is_on or sys.gettrace() is None):
            self.is_on = True
            sys.settrace(self.on_call)

    def stop(self) -> None:
        if self.is_on:
            self.is_on = False
            sys.settrace(None)

    def on_call(self, frame: "FrameType", event: str, argument: object) -> "Any":
        if not is_own(frame):
            return None
        if is_checker(frame):
            return self.checker()
        self.depth += 1
        if self.depth > MOST_DEPTH:
            return self.stop()
        if self.depth > 1 or frame.f_code.co_name.startswith("<"):
            return self.on_line
        call, case = arguments(frame), self.case
        if frame.f_code.co_flags & IS_GENERATOR:
            if all(known["function"] != call["function"] for known, _ in case.calls):
                case.calls.append((call, Unknown))
            return self.on_line

        def on_outermost(frame: "FrameType", event: str, result: object) -> "Any":
            self.on_line(frame, event, result)
            if event == "return":
                case.calls[-20:] = [*case.calls[-19:], (call, result)]
                case.results.setdefault(call["function"], []).append(result)
            return on_outermost

        return on_outermost

    def on_line(self, frame: "FrameType", event: str, argument: object) -> "Any":
        case = self.case
        case.events += 1
        self.count()
        if event == "return":
            self.depth -= 1
        elif event == "line":
            place = (frame.f_code.co_filename, frame.f_lineno)
            if place not in case.lines:
                case.lines[place] = point(frame, place[1])
            if case.events < MOST_COMPARED and place not in case.ties:
                self.note_tie(frame, place)
        return self.on_line

    def count(self) -> None:
        self.events += 1
        if self.events > MOST_EVENTS:
            self.stop()

    def note_tie(self, frame: "FrameType", place: "tuple[str, int]") -> None:
        """Notes an ordering whose two sides are equal, which is where `<` and `<=` differ."""
        if place not in self.comparisons:
            statement = statement_at(*place)
            nodes = walk(statement, BODIES) if statement and statement.lineno == place[1] else ()
            self.comparisons[place] = [
                node
                for node in nodes
                if kind_of(node) == "Compare" and [kind_of(sign)[:2] for sign in node.ops] in (["Lt"], ["Gt"])
            ]
        for node in self.comparisons[place]:
            try:
                left, right = (Evaluator(frame).key(side) for side in (node.left, node.comparators[0]))
            except Unknown:
                continue
            if left == right:
                value = describe(source_of(place[0], node), left)
                self.case.ties[place] = {"at": point(frame, place[1]), "value": value}

    def checker(self) -> "Any":
        """Follows a frame from statement to statement. An assertion that it gets past is a passing case."""
        current, has_raised = None, False
        known: dict[int, Any] = {}

        def on_event(frame: "FrameType", event: str, argument: object) -> "Any":
            nonlocal current, has_raised
            self.count()
            if event == "exception":
                has_raised = True
                return on_event
            line = frame.f_lineno or 0
            if line not in known:
                known[line] = statement_at(frame.f_code.co_filename, line)
            if event == "line" and known[line] is current:
                return on_event
            if not has_raised:
                if kind_of(current) == "Assert" or assertion_method(current):
                    self.close({"passed": True})
                self.case.results = {}
            current, has_raised = known[line], False
            return on_event

        return on_event

    def close(self, ending: "Json") -> None:
        case, self.case = self.case, Case()
        if len(cases) < MOST_CASES and (case.lines or not ending["passed"]):
            call = case.calls[-1][0] if case.calls else None
            lines, ties = list(case.lines.values()), list(case.ties.values())
            cases.append({"test": self.test, "call": call, "lines": lines, "ties": ties, **ending})

    def finish(self, error: "BaseException | None") -> None:
        self.stop()
        frames, trace = [], error.__traceback__ if error else None
        while trace:
            if is_own(trace.tb_frame):
                frames.append((trace.tb_frame, trace.tb_lineno))
            trace = trace.tb_next
        if error is None:
            self.close({"passed": True})
        elif frames and type(error).__name__ not in ("Skipped", "SkipTest", "XFailed"):
            frame, line = frames[-1]
            if len(crashes) < MOST_CASES:
                crashes.append({"test": self.test, **crash(error, frames)})
            compared = self.compared(frame, line) if isinstance(error, AssertionError) else {}
            self.close({"passed": False, **compared})

    def compared(self, frame: "FrameType", line: int) -> "Json":
        """The two sides of the assertion that failed."""
        statement = statement_at(frame.f_code.co_filename, line)
        method, implied = assertion_method(statement), None
        if method in IMPLIED:
            sides, implied = statement.value.args[:1], IMPLIED[method]
        elif method.endswith(("Equal", "Equals")) and not any(word in method for word in ("Not", "Less", "Greater")):
            sides = statement.value.args[:2]
        elif kind_of(statement) != "Assert":
            return {}
        elif kind_of(statement.test) == "Compare":
            is_equality = [kind_of(sign) for sign in statement.test.ops] in (["Eq"], ["Is"])
            sides = [statement.test.left, *statement.test.comparators] if is_equality else []
        else:
            implied = kind_of(getattr(statement.test, "op", None)) != "Not"
            sides = [statement.test if implied else statement.test.operand]
        evaluator = Evaluator(frame, self.case.results)
        found: Json = {}
        called = {call["function"] for call, _ in self.case.calls}

        def looks_expected(side: "Any") -> "tuple[bool, bool]":
            names = [str(getattr(node, "id", None) or getattr(node, "attr", "")) for node in walk(side)]
            return called.isdisjoint(names), not any(names) or any("expect" in name for name in names)

        for at, side in enumerate(sorted(sides, key=looks_expected)):
            try:
                value = evaluator.of(side)
            except Unknown:
                continue
            found[("actual", "expected")[at]] = describe(source_of(frame.f_code.co_filename, side), value)
            for call, result in self.case.calls if at == 0 else ():
                is_named = kind_of(side) == "Name" or source_of(frame.f_code.co_filename, side).count("(") > 0
                wraps = kind_of(side) == "Call" and getattr(side.func, "id", call["function"]) != call["function"]
                if result is value and is_named and not wraps:
                    found.update(call=call, is_result=True)
        return {"expected": describe("", implied), **found} if len(sides) == 1 else found


def crash(error: BaseException, frames: "list[tuple[FrameType, int]]") -> "Json":
    frame, line = frames[-1]
    found: Json = {"at": point(frame, line), "values": values_on_line(frame, line)}
    if isinstance(error, RecursionError):
        repeated = frames[len(frames) // 2][0].f_code
        calls = [each for each, _ in frames if each.f_code is repeated]
        found["first_calls"] = [arguments(each) for each in calls[:CALLS_SHOWN]]
        found["last_calls"] = [arguments(each) for each in calls[-CALLS_SHOWN:]]
    if type(error) is FileNotFoundError and type(error.filename) is str:
        folder, name = os.path.split(os.path.abspath(error.filename))
        beside = os.listdir(folder) if os.path.isdir(folder) else []
        stem = name.split(".")[0].lower()
        found["similar_files"] = sorted(other for other in beside if stem and other.split(".")[0].lower() == stem)
    return found


tracer = Tracer()


def finish(error: "BaseException | None") -> None:
    try:
        tracer.finish(error)
    except Exception:
        # A fault of the probe must not change how the student's program ends.
        pass


def pytest_runtest_call(item: "Any") -> None:
    tracer.start(item.name)


def pytest_runtest_makereport(call: "Any") -> None:
    if call.when == "call":
        finish(call.excinfo.value if call.excinfo else None)


class UnittestHook:
    """An import hook that finds nothing. It makes unittest's results report here, once their class exists."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        result = getattr(sys.modules.get("unittest.result"), "TestResult", None)
        if name != "unittest.case" or result is None:
            return
        follow(result, "startTest", lambda test: tracer.start(getattr(test, "_testMethodName", "")))
        follow(result, "addSuccess", lambda test: finish(None))
        follow(result, "addFailure", lambda test, info: finish(info[1]))
        follow(result, "addError", lambda test, info: finish(info[1]))
        follow(result, "addSubTest", self.on_subtest)

    def on_subtest(self, test: object, subtest: object, info: "Any") -> None:
        finish(info[1] if info else None)
        tracer.start(tracer.test)


def follow(owner: type, name: str, listener: "Any") -> None:
    original = getattr(owner, name)

    def method(self: object, *given: object, **named: object) -> object:
        listener(*given, *named.values())
        return original(self, *given, **named)

    setattr(owner, name, method)
