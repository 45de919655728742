"""Settings of the router's experiments and background work."""

from typing import Annotated

from pydantic import Field

from houdi.router.settings import Share
from houdi_common.settings import Section

Percent = Annotated[int, Field(ge=0, le=100)]


class LearningSettings(Section):
    """Aprendizaje del enrutador"""

    houdi_intent_router_ab_enabled: bool = Field(False, description="Sirve la variante B a una parte de los chats.")
    houdi_intent_router_ab_split_percent: Percent = Field(50, description="Porcentaje de chats en la variante B.")
    houdi_intent_router_ab_variant_b_alpha: Share = Field(0.66, description="Peso de las palabras en la variante B.")
    houdi_intent_router_ab_variant_b_min_gap: Share = Field(0.02, description="Ventaja mínima en la variante B.")
    houdi_intent_router_ab_variant_b_threshold_shift: float = Field(
        0, ge=-0.4, le=0.4, description="Se suma, en la variante B, a la confianza necesaria para actuar sin el modelo."
    )
    houdi_intent_shadow_mode_enabled: bool = Field(False, description="Evalúa una variante en sombra, que nunca actúa.")
    houdi_intent_shadow_sample_percent: Percent = Field(0, description="Porcentaje de mensajes evaluados en sombra.")
    houdi_intent_shadow_alpha: Share = Field(0.66, description="Peso de las palabras en la sombra.")
    houdi_intent_shadow_min_score_gap: Share = Field(0.02, description="Ventaja mínima en la sombra.")
    houdi_intent_router_alert_precision_min: Share = Field(
        0.55, description="Precisión bajo la cual /intentstats alerta."
    )
    houdi_intent_router_alert_min_samples: int = Field(20, ge=1, description="Casos necesarios para esa alerta.")
    houdi_intent_router_hard_negatives_enabled: bool = Field(
        True, description="Aprende a dejarle al modelo los pedidos en que actuar solo fue un error."
    )
    houdi_intent_router_hard_negatives_poll_ms: int = Field(
        1_800_000, ge=1000, description="Espera entre un error así y su revisión."
    )
    houdi_intent_router_hard_negatives_read_limit: int = Field(
        4000, ge=1, description="Registros que lee esa revisión."
    )
    houdi_intent_router_hard_negatives_max_per_route: int = Field(10, ge=1, description="Negativos por acción.")
    houdi_intent_router_hard_negatives_min_added: int = Field(
        2, ge=1, description="Negativos nuevos necesarios para crear una versión."
    )
    houdi_intent_router_canary_guard_enabled: bool = Field(True, description="Apaga un canary que acierta poco.")
    houdi_intent_router_canary_guard_poll_ms: int = Field(
        300_000, ge=1000, description="Cada cuánto se revisa el canary."
    )
    houdi_intent_router_canary_guard_min_samples: int = Field(60, ge=1, description="Casos necesarios para juzgarlo.")
    houdi_intent_router_canary_guard_min_accuracy: Share = Field(0.55, description="Acierto mínimo del canary.")
    houdi_intent_router_canary_guard_breaches_to_disable: int = Field(
        2, ge=1, description="Revisiones malas seguidas que lo apagan."
    )
    houdi_agentic_canary_percent: Percent = Field(
        100, description="Porcentaje de chats con preguntas aclaratorias y pedidos encadenados sin el modelo."
    )
