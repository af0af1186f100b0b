import os
import re
import subprocess
import sys

from tests.support.project import REQUEST


def test_a_deferred_module_is_loaded_at_its_first_real_use():
    code = """
import sys
from kaizen.imports import deferred
with deferred("colorsys", ONE=1):
    import colorsys
    assert colorsys.ONE == 1 and "rgb_to_hsv" not in vars(colorsys)
assert "colorsys" not in sys.modules
assert colorsys.rgb_to_hsv(0, 0, 0) == (0, 0, 0) and sys.modules["colorsys"] is not colorsys
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_run_loads_none_of_what_its_libraries_would_bring_for_nothing(project):
    told = project.kaizen("auto", REQUEST, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"(?m)^import time:.*\| +(\S+)$", told))
    assert {"pydantic", "structlog"} <= loaded and not {"asyncio", "rich.console", "importlib.metadata"} & loaded
