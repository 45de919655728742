"""What the doctor feature adds."""

from houdi.actions.feature import Feature
from houdi.features.doctor import actions, channels, configuration, health, machinery, models

FEATURE = Feature(
    name="doctor",
    actions=[*actions.ACTIONS, *health.ACTIONS],
    doctor=[
        channels.telegram,
        channels.whatsapp,
        channels.slack,
        channels.access,
        models.keys,
        models.retired,
        machinery.runners,
        machinery.queues,
        machinery.timers,
        configuration.risky,
    ],
)
