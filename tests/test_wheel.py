"""What is installed holds every file that the product reads, and works away from the checkout."""

import os
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

from tests.support.browser import App
from tests.support.commands import REPOSITORY


def test_the_wheel_is_whole_and_serves_the_demo(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist"]
    subprocess.run([*build, REPOSITORY], check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {
        str(path.relative_to(REPOSITORY))
        for package in ("curator", "db", "evaluator")
        for path in (REPOSITORY / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }

    command = [sys.executable, "-m", "curator", "demo", "--no-browser", "--port"]
    with App(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}) as app:
        for path in ("desk/static/desk.js", "download/datasets/parts-support@1"):
            with urllib.request.urlopen(f"{app.url}/{path}") as response:
                assert response.read()
    ran = next(Path(".casewright-demo/runs").glob("*/eval.yaml")).read_text()
    assert str(tmp_path / "site") in ran
