"""Things to say, by topic. Each works with no model."""

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.markdown import code, plain
from houdi.models.providers import NO_MODEL, default_model


def by_topic(ctx: Context) -> str:
    topics: dict[str, list[str]] = {}
    for tip in catalog_of(ctx.services).all(lambda feature: feature.tips):
        if ctx.person.role >= tip.role:
            topics.setdefault(tip.topic, []).append(code(tip.text) if tip.text[0] == "/" else f"«{plain(tip.text)}»")
    return "\n".join(f"- **{topic}:** {', '.join(texts)}" for topic, texts in topics.items())


def has_model(ctx: Context) -> bool:
    return bool(ctx.chat.model or default_model(ctx.settings))


def without_a_model(ctx: Context) -> str:
    return f"{NO_MODEL}\n\nMientras tanto entiendo los comandos (/help) y pedidos como estos:\n\n{by_topic(ctx)}"
