import pytest

from houdi_runner.looks import looking

_QUIET_SERVER = {
    "df": """
        echo 'Filesystem Type 1024-blocks Used Available Capacity Mounted on'
        case "$*" in
        *-i*) echo '/dev/sda1 ext4 1000 100 900 10% /' ;;
        -PT*) echo '/dev/sda1 ext4 9000000 3000000 6000000 34% /'; echo '/dev/loop0 squashfs 10 10 0 100% /usr' ;;
        *) command -p df "$@" | tail -n +2 ;;
        esac""",
    "systemctl": "",
    "journalctl": """case "$*" in *'--lines=1 '*) echo 'mar 10 14:00:00 servidor kernel: Linux' ;; esac""",
    **dict.fromkeys(("docker", "podman", "ss", "lsof", "dmesg", "apt-get"), ""),
    "chronyc": "echo '506 Cannot talk to daemon'; exit 1",
    "timedatectl": "echo yes",
}


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Looks are real, and so is the shell. The programs that would ask this machine's services answer as told."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setattr(looking, "PATH", f"{folder}:{looking.PATH}")

    def install(**scripts):
        for name, script in scripts.items():
            (folder / name).unlink(missing_ok=True)
            if script is not None:
                (folder / name).write_text(f"#!/bin/bash\n{script}\n")
                (folder / name).chmod(0o755)

    install(**_QUIET_SERVER)
    return install
