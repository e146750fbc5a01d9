"""Loaded by every Python that a check starts, so it keeps to syntax that even Python 2 reads."""

import os
import sys

if sys.version_info >= (3, 7) and "PODIUM_PROBE_REPORTS" in os.environ:
    __import__("podium_attach")

# Python loads one `sitecustomize`, and the project or the system may have its own.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
