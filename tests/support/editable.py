"""A Python project that is really installed as editable."""

import subprocess
import sys
import sysconfig

GOOD, BROKEN = "VALUE = 1\n", "VALUE = 2\n"
TEST = "from shop.core import VALUE\n\ndef test_value():\n    assert VALUE == 1\n"
# A build backend with no dependencies, so that pip and uv really install the project, and need no network for it.
BACKEND = """
import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    name, info = "shop-1-py3-none-any.whl", "shop-1.dist-info"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src" if os.path.isdir("src") else "."))
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""
PYPROJECT = """
[project]
name = "shop"
version = "1"
[build-system]
requires = []
build-backend = "backend"
backend-path = ["tools"]
"""


def sh(directory, *command):
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True).stdout


def shop(project, package="src/shop"):
    files = {"pyproject.toml": PYPROJECT, "tools/backend.py": BACKEND, ".gitignore": ".venv\n_version.py\n"}
    project.commit({**files, f"{package}/__init__.py": "", f"{package}/core.py": GOOD, "tests/test_shop.py": TEST})


def install(project, venv):
    """An environment with the project as an editable install, and the pytest that runs this file."""
    sh(project.root, sys.executable, "-m", "venv", "--without-pip", venv)
    sh(project.root, "uv", "pip", "install", "--python", venv / "bin/python", "-e", ".")
    site = next(venv.glob("lib/*/site-packages"))
    (site / "tools.pth").write_text(sysconfig.get_path("purelib"))
    (venv / "bin/pytest").write_text(f"#!{venv}/bin/python\nimport pytest\nraise SystemExit(pytest.main())\n")
    (venv / "bin/pytest").chmod(0o755)
    return site
