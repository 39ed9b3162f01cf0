import subprocess
import sys

from tests.browser.driver import ROOT

IMPORT_THE_APP = """
import ast, pathlib, pkgutil, sys
import causal_core.ui

for script in ["app.py", *pathlib.Path("pages").glob("*.py")]:
    tree = ast.parse(pathlib.Path(script).read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(tree, script, "exec"))
for module in pkgutil.walk_packages(causal_core.ui.__path__, "causal_core.ui."):
    __import__(module.name)
print(*sys.modules)
"""


def test_the_pages_load_neither_torch_nor_numba():
    loaded = subprocess.check_output([sys.executable, "-c", IMPORT_THE_APP], cwd=ROOT, text=True).split()
    assert "causal_core.ui.shell" in loaded
    assert {"torch", "numba"}.isdisjoint(loaded)
