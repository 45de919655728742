"""What the changes feature adds."""

from houdi.actions.feature import Feature
from houdi.features.changes import applying, history, reading, undoing, unheard

FEATURE = Feature(
    name="changes",
    actions=[*applying.ACTIONS, *reading.ACTIONS, *undoing.ACTIONS],
    lists={reading.KIND: ["shell"]},
    briefing=[reading.briefing],
    on_heartbeat=[unheard.tell],
    on_job=[history.note_job],
    on_job_end=[history.note_ending],
)
