"""What the admin feature adds."""

from houdi.actions.feature import Backup, Feature
from houdi.features.admin import dead_letters, intents, model, outbox, people, policy, spending, status

FEATURE = Feature(
    name="admin",
    actions=[
        *dead_letters.ACTIONS,
        *intents.ACTIONS,
        *model.ACTIONS,
        *outbox.ACTIONS,
        *people.ACTIONS,
        *policy.ACTIONS,
        *spending.ACTIONS,
        *status.ACTIONS,
    ],
    events={outbox.Retry: outbox.retry},
    forget=[dead_letters.forget],
    backup=Backup(skip_events=[outbox.Retry]),
)
