"""What the plugins feature adds."""

from houdi.actions.feature import Feature, When
from houdi.features.plugins import calling, finding, results, serving

FEATURE = Feature(
    name="plugins",
    actions=[*finding.ACTIONS, *calling.ACTIONS, *results.ACTIONS, *serving.ACTIONS],
    prompt=[finding.name_servers, calling.name_standing_calls],
    on_turn_end=[
        When(calling.forget_if_overtaken, actions=[calling.CALL.name]),
        When(serving.report_approved, outcome="approved"),
    ],
)
