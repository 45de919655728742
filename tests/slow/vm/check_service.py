"""`houdi service install`, under real systemd."""

from tests.support.waiting import eventually


def main_pid(vm):
    return vm.run("systemctl show houdi --property MainPID --value").stdout.strip()


def test_a_system_unit_confines_and_outlives_a_crash_a_hungry_command_and_a_reboot(vm, guest):
    assert "Instalé e inicié" in guest.install(user="ana").stdout
    assert "confinado al workspace" in guest.say("/status")["text"]
    assert "Permission denied" in guest.say("/exec cat /home/ana/.local/share/houdi/.env")["text"]
    guest.say("/task add en 5 horas | regar las plantas")

    vm.run(f"kill -9 {(crashed := main_pid(vm))}")
    eventually(lambda: main_pid(vm) not in ("0", crashed), 120)
    guest.wait_until_healthy()
    assert "regar las plantas" in guest.say("/task list")["text"]

    server = main_pid(vm)
    vm.run("systemctl set-property --runtime houdi MemoryMax=600M")
    guest.say("/agent set admin")
    guest.approve(guest.say("/exec tail /dev/zero"))
    assert "Killed process" in vm.run("dmesg | grep '(tail)'").stdout
    assert (main_pid(vm), vm.run("systemctl is-active houdi").stdout) == (server, "active\n")

    vm.reboot()
    guest.wait_until_healthy()
    assert "regar las plantas" in guest.say("/task list")["text"]
    assert "volverá tras un reinicio" in vm.run("houdi doctor", user="ana", check=False).stdout


def test_a_crash_loop_is_reported_and_the_mended_user_unit_starts_with_nobody_logged_in(vm, guest):
    guest.configure("ana", HOUDI_LOCAL_API_PORT="80")
    failed = vm.run("houdi service install", user="ana", check=False, timeout=600)
    assert (failed.returncode, failed.stdout) == (2, "")
    assert "No puedo escuchar en 127.0.0.1:80" in failed.stderr

    installed = guest.install(user="ana", scope="user")
    if "enable-linger" in installed.stderr:  # With no polkit, only root may turn it on.
        vm.run("sudo loginctl enable-linger $USER", user="ana")
    vm.reboot()
    guest.wait_until_healthy()
    assert "confinado al workspace" in guest.say("/status")["text"]
    vm.run("loginctl disable-linger ana")
