"""Runs a notebook's cells from the top, as "Run All" does. Takes its path, then the number and file of each cell."""

import _ast
import builtins
import linecache
import os
import sys
import traceback
import types

from precedent_values import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run_cell(name: str, source: bytes, names: "dict[str, Any]") -> None:
    SOURCES[name] = source
    text = source.decode()
    linecache.cache[name] = (len(text), None, text.splitlines(True), name)
    tree: Any = compile(text, name, "exec", _ast.PyCF_ONLY_AST)
    shown = tree.body.pop() if tree.body and isinstance(tree.body[-1], _ast.Expr) else None
    exec(compile(tree, name, "exec"), names)
    if shown:
        value = eval(compile(_ast.Expression(shown.value), name, "eval"), names)
        if not text.rstrip().endswith(";"):
            sys.displayhook(value)


def main() -> None:
    notebook, *cells = sys.argv[1:]
    sys.argv, sys.path[0] = [notebook], os.path.dirname(notebook)
    vars(builtins)["display"] = print
    # This module has to outlive its place in `sys.modules`.
    module = types.ModuleType("__main__")
    sys.modules["precedent_notebook"], sys.modules["__main__"] = sys.modules["__main__"], module
    for at in range(0, len(cells), 2):
        with open(cells[at + 1], "rb") as file:
            source = file.read()
        try:
            run_cell(f"{notebook}, cell {cells[at]}", source, vars(module))
        except Exception as error:
            trace = error.__traceback__
            while trace and trace.tb_frame.f_code.co_filename == __file__:
                trace = trace.tb_next
            traceback.print_exception(type(error), error, trace)
            sys.last_value = error
            sys.exit(1)


main()
