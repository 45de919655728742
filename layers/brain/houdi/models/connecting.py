"""Each provider's adapter. Its SDK is imported when it is first called, and no other's."""

from houdi.base.services import Services
from houdi.models.messages import Adapter
from houdi.models.providers import ANTHROPIC, GEMINI, Provider


def adapter_of(services: Services, provider: Provider) -> Adapter:
    if provider is ANTHROPIC:
        from houdi.models import anthropic

        return services.shared(anthropic.connect)
    if provider is GEMINI:
        from houdi.models import gemini

        return services.shared(gemini.connect)
    from houdi.models import openai

    return services.shared(openai.connect)
