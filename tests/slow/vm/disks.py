"""The virtual machine's two disks: Debian, built once, and /opt/houdi, built from this checkout before each boot."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
CACHE = Path(os.environ.get("VM_CACHE_DIR") or Path.home() / ".cache" / "houdi-vm")
_ROOT = CACHE / "rootfs"
_SITE = "opt/houdi/lib/python3.11/site-packages"
_PYTEST = ("pytest", "iniconfig", "packaging", "pluggy")
_COMMAND = "#!/opt/houdi/bin/python\nfrom houdi_cli.main import main\n\nmain()\n"


def system_disk():
    if not (CACHE / "system.img").exists():
        _run(Path(__file__).with_name("build-system"), CACHE)
    return CACHE / "system.img"


def houdi_disk():
    """Bytecode is compiled out here, where Python is ten times faster."""
    if not (_ROOT / _SITE).exists():
        _run("chroot", _ROOT, "/usr/bin/python3", "-m", "venv", "--without-pip", "/opt/houdi")
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--target", _ROOT / _SITE]
    install += ["--python-version", "3.11", "--python-platform", "x86_64-manylinux_2_36", "--link-mode", "copy"]
    _run(*install, "-r", CHECKOUT / "locks" / "houdi.txt", "-c", CHECKOUT / "locks" / "checks.txt", *_PYTEST)
    with tempfile.TemporaryDirectory() as folder:
        _run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
        _run(*install, "--reinstall", *Path(folder).glob("*.whl"))
    shutil.rmtree(_ROOT / _SITE / "bin")
    (_ROOT / "opt/houdi/bin/houdi").write_text(_COMMAND)
    (_ROOT / "opt/houdi/bin/houdi").chmod(0o755)
    _run("chroot", _ROOT, "/usr/bin/python3", "-m", "compileall", "-q", f"/{_SITE}")
    disk = CACHE / "houdi.img"
    disk.unlink(missing_ok=True)
    _run("mke2fs", "-q", "-t", "ext4", "-L", "houdi", "-d", _ROOT / "opt/houdi", disk, "2G")
    return disk


def _run(*command):
    subprocess.run(command, cwd=CHECKOUT, check=True, umask=0o022)
