"""A throwaway Debian 12 server under qemu. Nothing leaves it, except to the servers that `reach` names."""

import base64
import fcntl
import shlex
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.slow.vm import disks
from tests.support.processes import free_port

_OUTSIDE, _OUTSIDE_PORTS = "10.0.2.100", range(9000, 9032)
_BOOT_SECONDS = 900


class VirtualMachine:
    """Its users are root, and `ana`, who has sudo. `url` leads to port 3210 of its loopback, where Houdi listens."""

    def __init__(self, folder):
        self._folder, self._ssh_port, self._reached = folder, free_port(), {}
        self.url = f"http://127.0.0.1:{free_port()}"
        self.log = folder / "console.log"
        with (folder / "spare").open("wb") as disk:
            disk.truncate(4 << 30)
        self._qemu = subprocess.Popen(self._command(), stdin=subprocess.DEVNULL, cwd=folder)

    def run(self, script, check=True, timeout=300, user="root", input=None):
        """Runs bash over a new ssh connection, so it also tells whether ssh works. With `check`, as `bash -e`."""
        done = self._ssh(
            user, f"bash {'-e ' if check else ''}-c {shlex.quote(script)}", (input or "").encode(), timeout
        )
        return _outcome(script, done.returncode, done.stdout, done.stderr, check)

    def rescue(self, script, check=True, timeout=300):
        """The same, as root, over a serial port: it works with sshd stopped and the firewall closed."""
        mark, encoded = uuid.uuid4().hex, base64.b64encode(script.encode()).decode()
        with socket.socket(socket.AF_UNIX) as port:
            port.settimeout(timeout)
            port.connect(str(self._folder / "rescue"))
            port.sendall(
                f'bash {"-e " if check else ""}-c "$(base64 -d <<<{encoded})" </dev/null >/run/o 2>/run/e; '
                f'echo "{mark} $? $(base64 -w0 /run/o) $(base64 -w0 /run/e)"\n'.encode()
            )
            answer = next(line for line in port.makefile() if line.startswith(mark))
        _, code, out, err = answer.rstrip("\n").split(" ")
        return _outcome(script, int(code), base64.b64decode(out), base64.b64decode(err), check)

    def put(self, path, data, mode=0o644, user="root"):
        """Writes text or bytes, and makes the folders above."""
        path = shlex.quote(str(path))
        script = f'mkdir -p "$(dirname {path})" && cat >{path} && chmod {mode:o} {path}'
        done = self._ssh(user, script, data.encode() if isinstance(data, str) else data, 600)
        _outcome(script, done.returncode, done.stdout, done.stderr, check=True)

    def put_folder(self, path, folder, user="root"):
        packed = subprocess.run(["tar", "-cC", folder, "--exclude=__pycache__", "."], capture_output=True, check=True)
        self.put(f"{path}.tar", packed.stdout, user=user)
        self.run(f"mkdir -p {path}; tar -xof {path}.tar -C {path}; rm {path}.tar", user=user)

    def offer(self, chunks):
        """A command with which root prints them in the guest. They go by a spare disk, far quicker than ssh."""
        with (self._folder / "spare").open("r+b") as disk:
            return f"head -c {sum(map(disk.write, chunks))} /dev/disk/by-id/virtio-spare"

    def reach(self, url):
        """The address at which the guest finds `url`, a server on the test's loopback. It outlasts a reboot."""
        outer = urlsplit(url)
        assert outer.hostname == "127.0.0.1", url
        inner = self._reached.setdefault(outer.port, _OUTSIDE_PORTS[len(self._reached)])
        (self._folder / f"port-{inner}").write_text(str(outer.port))
        return outer._replace(netloc=f"{_OUTSIDE}:{inner}").geturl()

    def boot_id(self):
        """None while ssh does not answer."""
        try:
            return self.run("cat /proc/sys/kernel/random/boot_id", check=False, timeout=60).stdout.strip() or None
        except subprocess.TimeoutExpired:
            return None

    def reboot(self):
        before = self.boot_id()
        self.run("systemctl reboot", check=False)
        self.wait_for_boot(after=before)

    def wait_for_boot(self, after=None):
        """Until a boot other than `after` has started all its units."""
        give_up = time.monotonic() + _BOOT_SECONDS
        while self.boot_id() in (None, after):
            assert self._qemu.poll() is None, "qemu ended"
            assert time.monotonic() < give_up, self.log.read_text(errors="replace")[-3000:]
            time.sleep(2)
        self.run("systemctl is-system-running --wait", check=False, timeout=_BOOT_SECONDS)

    def close(self):
        self._qemu.kill()
        self._qemu.wait()

    def _ssh(self, user, command, data, timeout):
        options = ["BatchMode=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR"]
        options += ["IdentitiesOnly=yes", "ConnectTimeout=45", "KexAlgorithms=curve25519-sha256"]
        ssh = ["ssh", "-F", "none", "-i", disks.CACHE / "key", "-p", str(self._ssh_port), *(f"-o{o}" for o in options)]
        return subprocess.run([*ssh, f"{user}@127.0.0.1", command], input=data, capture_output=True, timeout=timeout)

    def _command(self):
        relay = f"{sys.executable} -I -S {Path(__file__).with_name('relay.py')}"
        network = [
            "user,model=virtio-net-pci,restrict=on,ipv6=off",
            f"hostfwd=tcp:127.0.0.1:{self._ssh_port}-:22",
            f"hostfwd=tcp:127.0.0.1:{urlsplit(self.url).port}-:13210",
            *(f"guestfwd=tcp:{_OUTSIDE}:{port}-cmd:{relay} port-{port}" for port in _OUTSIDE_PORTS),
        ]
        # With `snapshot`, writes go to a temporary file.
        command = ["qemu-system-x86_64", "-accel", "tcg,tb-size=1024", "-m", "3072", "-snapshot"]
        command += ["-nodefaults", "-display", "none", "-nic", ",".join(network), "-device", "virtio-rng-pci"]
        command += ["-serial", f"file:{self.log}", "-serial", "unix:rescue,server=on,wait=off"]
        command += ["-drive", f"file={disks.system_disk()},format=raw,if=none,id=system"]
        command += ["-drive", f"file={disks.houdi_disk()},format=raw,if=none,id=houdi"]
        command += ["-device", "nvme,serial=1,drive=system", "-device", "virtio-blk-pci,drive=houdi"]
        command += ["-drive", "file=spare,format=raw,if=none,id=spare,readonly=on"]
        command += ["-device", "virtio-blk-pci,serial=spare,drive=spare"]
        options = "root=/dev/nvme0n1 rootwait rw console=ttyS0"
        # For speed: at fixed addresses, qemu reuses for one process the code that it translated for another.
        options += " mitigations=off norandmaps systemd.show_status=error"
        return [
            *command,
            "-cpu",
            "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt",
            "-kernel",
            disks.CACHE / "vmlinuz",
            "-append",
            options,
        ]


@contextmanager
def booted():
    """Runs that share the cache take turns."""
    disks.CACHE.mkdir(parents=True, exist_ok=True)
    with (disks.CACHE / "lock").open("w") as lock, tempfile.TemporaryDirectory() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with closing(VirtualMachine(Path(folder))) as machine:
            machine.wait_for_boot()
            yield machine


def _outcome(script, code, out, err, check):
    done = subprocess.CompletedProcess(script, code, out.decode(errors="replace"), err.decode(errors="replace"))
    assert code == 0 or not check, f"{script}\nended with {code}:\n{done.stdout}{done.stderr}"
    return done
