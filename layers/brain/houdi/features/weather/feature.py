"""What the weather feature adds."""

from pathlib import Path

from houdi.actions.domain import Domain
from houdi.actions.feature import Feature, Tip
from houdi.features.weather import actions
from houdi.features.weather.open_meteo import WeatherSettings

_WEATHER = Domain(
    "weather",
    "Clima",
    words=r"clima|tiempo|pronostico|prevision|meteo|llov|lluev|lluvia|paraguas|temperatura|grados|calor"
    r"|frio|nev[ae]|niev|viento|tormenta|soleado|nublado|humedad|sol\b|abrig|campera|chamarra"
    r"|chaqueta|celsius|afuera",
    corpus=Path(__file__).with_name("corpus.txt"),
)
FEATURE = Feature(
    name="weather",
    tips=[Tip("Clima", "¿va a llover mañana en Lima?")],
    actions=actions.ACTIONS,
    briefing=[actions.briefing],
    domains=[_WEATHER],
    settings=[WeatherSettings],
)
