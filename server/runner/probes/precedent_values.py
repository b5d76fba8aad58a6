"""Describes values and works out simple expressions, without running any of the student's code.

Only modules that are built into Python are imported, so a student's own `json.py` or `ast.py` changes nothing.
"""

import _ast
import _io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

    Json = dict[str, Any]

WORKSPACE = os.path.join(os.path.normcase(os.path.realpath(os.environ.get("PRECEDENT_PROBE_WORKSPACE", ""))), "")
SCALARS = (type(None), bool, int, float, complex, str, bytes, range)
BRACKETS: "dict[type, str]" = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
# Their `repr` is short, and is the library's own code.
PLAIN_MODULES = ("decimal", "fractions", "datetime", "numpy")
BODIES = ("body", "orelse", "handlers", "finalbody", "cases")
ARITHMETIC = {"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "FloorDiv": "//", "Mod": "%"}
MOST_ITEMS = 200
# Longer than is ever shown, so that a secret is still whole when it is scrubbed.
MOST_CHARACTERS = 4000

# Code that is in no file, such as a notebook's cells.
SOURCES: "dict[str, bytes]" = {}
own_files: "dict[str, bool]" = {}
statements: "dict[str, list[Any]]" = {}


class Unknown(Exception):
    """The value cannot be had without running code."""


def is_own(frame: "FrameType") -> bool:
    name = frame.f_code.co_filename
    if name not in own_files:
        path = os.path.normcase(os.path.realpath(name))
        is_library = name.startswith("<") or "-packages" in path or path.startswith(os.path.dirname(os.__file__))
        own_files[name] = path.startswith(WORKSPACE) and not is_library and "precedent-run-" not in path
    return own_files[name]


def point(frame: "FrameType", line: int) -> "Json":
    return {"file": frame.f_code.co_filename, "line": line}


def fields(value: object) -> "Json":
    try:
        found = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found if type(found) is dict else {}


class Printer:
    """A `repr` of bounded size."""

    def __init__(self) -> None:
        self.room = MOST_ITEMS
        self.is_whole = True

    def show(self, value: "Any", depth: int = 0) -> str:
        kind = type(value)
        self.room -= 1
        if kind in (str, bytes) and len(value) > MOST_CHARACTERS:
            return repr(value[:MOST_CHARACTERS]) + self.cut()
        if kind is int and value.bit_length() > MOST_CHARACTERS:
            return self.cut()
        if kind in SCALARS or (kind.__module__ in PLAIN_MODULES and not hasattr(kind, "__len__")):
            return repr(value)
        if depth > 4:
            return self.cut()
        if kind in BRACKETS or (kind.__module__, kind.__name__) == ("collections", "deque"):
            brackets = BRACKETS.get(kind, "[]")
            inside = self.join(self.show(item, depth + 1) for item in value)
            if kind is set and not value:
                return "set()"
            return brackets[0] + inside + "," * (kind is tuple and len(value) == 1) + brackets[1]
        if issubclass(kind, dict):
            pairs = (self.show(key, depth + 1) + ": " + self.show(item, depth + 1) for key, item in dict.items(value))
            return "{" + self.join(pairs) + "}"
        # An object has state beyond what is shown.
        self.is_whole = False
        named = [pair for pair in fields(value).items() if depth == 0 and not str(pair[0]).startswith("_")]
        inside = self.join(f"{name}={self.show(item, 3)}" for name, item in named)
        return f"{kind.__name__}({inside})" if inside else f"<{kind.__name__}>"

    def join(self, parts: "Iterator[str]") -> str:
        shown = []
        for part in parts:
            if self.room < 0:
                shown.append(self.cut())
                break
            shown.append(part)
        return ", ".join(shown)

    def cut(self) -> str:
        self.is_whole = False
        return "\u2026"


def describe(name: str, value: "Any") -> "Json":
    printer, kind = Printer(), type(value)
    try:
        text = printer.show(value)
    except Exception:
        # Such as a list that another thread is changing. In a tracer, this would be raised in the student's code.
        text = printer.cut()
    length = len(value) if kind in (str, dict) or kind in BRACKETS else None
    return {"name": name, "text": text, "type": kind.__name__, "length": length, "is_whole": printer.is_whole}


def is_data(value: object) -> bool:
    return not callable(value) and type(value) is not type(os)


def arguments(frame: "FrameType") -> "Json":
    code, known = frame.f_code, frame.f_locals
    names = [name for name in code.co_varnames[: code.co_argcount] if name in known and name not in ("self", "cls")]
    return {"function": code.co_name, "arguments": [describe(name, known[name]) for name in names]}


def kind_of(node: object) -> str:
    return type(node).__name__


def walk(node: "Any", skipped: "tuple[str, ...]" = ()) -> "Iterator[Any]":
    """A node and all beneath it, without the fields `skipped` of the node itself."""
    yield node
    for name in node._fields:
        value = None if name in skipped else getattr(node, name, None)
        for child in value if type(value) is list else [value]:
            if isinstance(child, _ast.AST):
                yield from walk(child)


def statement_at(file: str, line: int) -> "Any":
    if file not in statements:
        # Python has already shown the file's warnings once.
        statements[file], errors, sys.stderr = [], sys.stderr, _io.StringIO()
        try:
            if file not in SOURCES:
                with open(file, "rb") as source:
                    SOURCES[file] = source.read()
            tree: Any = compile(SOURCES[file], file, "exec", _ast.PyCF_ONLY_AST)
            statements[file] = [node for node in walk(tree) if isinstance(node, _ast.stmt)]
        except (OSError, SyntaxError, ValueError, RecursionError):
            pass
        finally:
            sys.stderr = errors
    earlier = [node for node in statements[file] if node.lineno <= line]
    return earlier[-1] if earlier else None


def source_of(file: str, node: "Any") -> str:
    """Empty for an expression of several lines, and before Python 3.8 for all but names."""
    if kind_of(node) == "Name":
        return str(node.id)
    if getattr(node, "end_lineno", None) != node.lineno:
        return ""
    line = SOURCES[file].splitlines()[node.lineno - 1].decode("utf-8-sig", "replace").encode()
    return line[node.col_offset : node.end_col_offset].decode(errors="replace")


def index_of(subscript: "Any") -> "Any":
    return subscript.slice.value if kind_of(subscript.slice) == "Index" else subscript.slice


class Evaluator:
    def __init__(self, frame: "FrameType", results: "dict[str, list[object]] | None" = None) -> None:
        """`results` holds what the calls that the statement has already made gave back, by function."""
        self.scopes = [frame.f_locals, frame.f_globals]
        while frame.f_back and frame.f_code.co_name in ("<listcomp>", "<dictcomp>", "<setcomp>"):
            frame = frame.f_back
            self.scopes.insert(-1, frame.f_locals)
        self.unset = set(frame.f_code.co_varnames)
        self.results = results or {}

    def of(self, node: "Any") -> "Any":
        try:
            return self.compute(node)
        except Exception:
            raise Unknown from None

    def compute(self, node: "Any") -> "Any":
        kind = kind_of(node)
        if kind == "Name":
            # A local variable with no value yet is not the global one of its name.
            for scope in self.scopes[:-1] if node.id in self.unset else self.scopes:
                if node.id in scope:
                    return scope[node.id]
        elif kind in ("Constant", "NameConstant", "Num", "Str"):
            return getattr(node, node._fields[0])
        elif kind in ("List", "Tuple"):
            return (list if kind == "List" else tuple)(self.of(item) for item in node.elts)
        elif kind == "Set":
            return {self.key(item) for item in node.elts}
        elif kind == "Dict":
            return {self.key(key): self.of(node.values[at]) for at, key in enumerate(node.keys)}
        elif kind == "Attribute":
            return fields(self.of(node.value))[node.attr]
        elif kind == "Subscript":
            return self.exactly(node.value, list, tuple, str, dict)[self.key(index_of(node))]
        elif kind == "UnaryOp" and kind_of(node.op) == "USub":
            return -self.exactly(node.operand, int, float)
        elif kind == "BinOp":
            sides = {"a": self.exactly(node.left, int, float), "b": self.exactly(node.right, int, float)}
            return eval("a" + ARITHMETIC[kind_of(node.op)] + "b", sides)
        elif kind == "Call":
            return self.result_of(node)
        raise Unknown

    def result_of(self, call: "Any") -> "Any":
        name = str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))
        if len(self.results.get(name, ())) == 1:
            return self.results[name][0]
        is_builtin = kind_of(call.func) == "Name" and not any(name in scope for scope in self.scopes)
        if not is_builtin or len(call.args) != 1 or call.keywords:
            raise Unknown
        functions: dict[str, Any] = {"len": len, "list": list, "tuple": tuple}
        return functions[name](self.exactly(call.args[0], list, tuple, str, dict, set))

    def exactly(self, node: "Any", *kinds: type) -> "Any":
        """A subclass could have operators of the student's own."""
        value = self.of(node)
        if type(value) not in kinds:
            raise Unknown
        return value

    def key(self, node: "Any") -> "Any":
        value = self.of(node)
        if not all(type(part) in SCALARS for part in (value if type(value) is tuple else [value])):
            raise Unknown
        return value


def values_on_line(frame: "FrameType", line: int) -> "list[Json]":
    """Of its variables, fields, items, indexes and divisors."""
    file = frame.f_code.co_filename
    statement = statement_at(file, line)
    if statement is None:
        return []
    nodes, wanted = list(walk(statement, BODIES)), []
    for node in nodes:
        if kind_of(node) in ("Name", "Attribute", "Subscript"):
            if kind_of(node.ctx) != "Store" or kind_of(statement) == "AugAssign":
                wanted.append(node)
        if kind_of(node) == "Subscript" and kind_of(index_of(node)) == "BinOp":
            wanted.append(index_of(node))
        divides = kind_of(node) == "BinOp" and kind_of(node.op) in ("Div", "FloorDiv", "Mod")
        if divides and kind_of(node.right) == "BinOp":
            wanted.append(node.right)
    # Since Python 3.12 a comprehension has no frame, and its variables are gone by now.
    targets = [part for node in nodes if kind_of(node) == "comprehension" for part in walk(node.target)]
    gone = set() if "." in "".join(frame.f_code.co_varnames) else {getattr(part, "id", "") for part in targets} - {""}
    evaluator, found = Evaluator(frame), {}
    for node in wanted:
        name = source_of(file, node)
        try:
            value = evaluator.of(node)
        except Unknown:
            continue
        if name and name != "self" and is_data(value) and not any(getattr(it, "id", "") in gone for it in walk(node)):
            found[name] = describe(name, value)
    return list(found.values())
