import os
import subprocess
import sys

import docker
import pytest

from houdi_common.bundled import bundled


@pytest.fixture(scope="session")
def engine():
    return docker.from_env(timeout=900)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Variables under which Python finds Houdi as an installed wheel, and not in this checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=bundled("."), check=True
    )
    install = ["install", "--quiet", "--no-deps", "--no-index", "--target", folder / "site", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return {"PYTHONPATH": str(folder / "site"), **{name: os.environ[name] for name in os.environ if "DOCKER" in name}}
