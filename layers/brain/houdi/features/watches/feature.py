"""What the watches feature adds."""

from houdi.actions.feature import Feature, Tip, When
from houdi.features.watches import actions, heartbeats, lists, observing, outside, remedies, restarts, suggesting
from houdi.features.watches.finding import KIND
from houdi.features.watches.pings import Pinged
from houdi.features.watches.watch import ListChanged, OutsideDue, WatchDue

FEATURE = Feature(
    name="watches",
    tips=[Tip("Vigilancias", "avísame si el disco pasa del 90 %")],
    actions=[*actions.ACTIONS, *remedies.ACTIONS, suggesting.SUGGEST, outside.COMPARE],
    events={
        ListChanged: lists.publish,
        OutsideDue: outside.run_round,
        observing.Seen: observing.seen,
        observing.RemedyDue: remedies.due,
        Pinged: heartbeats.pinged,
        WatchDue: heartbeats.due,
    },
    lists={KIND: ["schedule"]},
    mentions=[actions.mentions],
    addresses=[actions.addresses],
    briefing=[actions.briefing],
    on_turn_end=[
        When(lists.follow_permissions, actions=lists.CHANGE_WHO_MAY_RUN_WHAT),
        When(restarts.unmute_soon, note=restarts.NOTE),
    ],
    on_heartbeat=[lists.compare],
    on_observed=[observing.receive],
    on_job=[restarts.mute],
)
