"""What the doctor feature adds."""

from houdi.actions.feature import Feature
from houdi.features.doctor import (
    actions,
    channels,
    configuration,
    health,
    live_channels,
    live_models,
    machinery,
    models,
    whatsapp,
)

FEATURE = Feature(
    name="doctor",
    actions=[*actions.ACTIONS, *health.ACTIONS],
    doctor=[
        channels.telegram,
        whatsapp.check,
        channels.slack,
        channels.access,
        models.keys,
        models.retired,
        machinery.runners,
        machinery.queues,
        machinery.timers,
        configuration.risky,
    ],
    live_doctor=[live_models.conversations, live_channels.telegram, live_channels.whatsapp, live_channels.slack],
)
