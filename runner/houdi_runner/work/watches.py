"""Trying a watch's check, and proposing watches. The schedule itself is in `watching/`."""

import time

from houdi_common.limits import watches as limits
from houdi_common.work.watches import Survey, Surveyed, Tried, TryCheck
from houdi_runner.config import accepted_profiles
from houdi_runner.performing import Task, performs
from houdi_runner.watching.host import Host


@performs(TryCheck)
def try_check(task: Task, work: TryCheck) -> Tried:
    from houdi_runner.watching import programs, reading

    profiles = accepted_profiles(task.machine.settings)
    reading.require_access(profiles, work.check.subject)
    found = reading.read(task.machine, profiles, task.job.profile, work.check, "", time.time())
    reading.add_server(Host.of(task.machine), work.check, found)
    return Tried(check=work.check, reading=found, restart=programs.restart_command(Host.of(task.machine), work.check))


@performs(Survey)
def survey_host(task: Task, work: Survey) -> Surveyed:
    from houdi_runner.watching import reading, survey

    profiles = accepted_profiles(task.machine.settings)
    reading.require_access(profiles, "unit")
    host = Host.of(task.machine)
    read = (
        (c, reading.read(task.machine, profiles, task.job.profile, c, "", time.time())) for c in survey.checks(host)
    )
    found = [Tried(check=check, reading=now) for check, now in (*read, *survey.ports(host)) if now.state == "ok"]
    return Surveyed(found=found[: 10 * limits.SUGGESTED_WATCHES])
