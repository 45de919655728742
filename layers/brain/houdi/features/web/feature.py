"""What the web feature adds."""

from pathlib import Path

from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip, When
from houdi.features.web import interests, links, pages, searching, suggestions
from houdi.features.web.settings import WebSettings

_WEB = Domain(
    "web",
    "Web y noticias",
    words=r"noticia|interes(?:es)?\b|sugerencia",
    corpus=Path(__file__).with_name("corpus.txt"),
    served_by_the_usual=True,
)
FEATURE = Feature(
    name="web",
    tips=[Tip("Web", "noticias de tecnología")],
    actions=[*interests.ACTIONS, *pages.ACTIONS, *searching.ACTIONS],
    domains=[_WEB],
    events={suggestions.SuggestionDue: suggestions.fall_due},
    lists={links.LINK: ["web"]},
    settings=[WebSettings, suggestions.SuggestionSettings],
    forget=[interests.forget],
    quoting_slots=[links.Links],
    on_turn_end=[When(links.keep_typed, text=r"\.\S|://")],
)
