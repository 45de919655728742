"""What the plugins feature adds."""

from houdi.actions.feature import Feature
from houdi.features.plugins import calling, finding, results, serving

FEATURE = Feature(
    name="plugins",
    actions=[*finding.ACTIONS, *calling.ACTIONS, *results.ACTIONS, *serving.ACTIONS],
    prompt=[finding.name_servers, calling.name_standing_calls],
    on_turn_end=[calling.forget_if_overtaken, serving.report_approved],
)
