"""What the machines feature adds."""

from houdi.actions.feature import Backup, Feature, Tip
from houdi.features.machines import hosts, outlook, questions, reboot, upkeep, vitals, watchdog

FEATURE = Feature(
    name="machines",
    tips=[Tip("Equipo", "¿cuánto disco queda?")],
    actions=[*hosts.ACTIONS, *questions.ACTIONS, *reboot.ACTIONS, *upkeep.ACTIONS],
    events={
        watchdog.SilenceCheck: watchdog.check,
        reboot.RebootOverdue: reboot.overdue,
        upkeep.RestartOverdue: upkeep.overdue,
    },
    settings=[reboot.RebootSettings],
    briefing=[outlook.briefing],
    doctor=[reboot.unfinished],
    backup=Backup(
        skip_partitions=["rebooting#", "restarting#"],
        skip_events=[reboot.RebootOverdue, upkeep.RestartOverdue],
        install_events=[watchdog.SilenceCheck],
    ),
    on_heartbeat=[vitals.add_up, watchdog.heard, reboot.notice_return, upkeep.notice_return],
)
