"""What the console adds to the brain. It loads none of the pages."""

from houdi.actions.feature import Backup, Feature
from houdi.console import actions, channel, sessions
from houdi.console.settings import ConsoleSettings

FEATURE = Feature(
    name="console",
    actions=actions.ACTIONS,
    events={channel.Typed: channel.typed},
    settings=[ConsoleSettings],
    forget=[channel.forget_echo],
    backup=Backup(skip_partitions=[sessions.PARTITIONS], skip_events=[channel.Typed]),
)
