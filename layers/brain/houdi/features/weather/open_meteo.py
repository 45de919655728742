"""Open-Meteo's two APIs: places by name, and forecasts."""

from datetime import date, datetime
from typing import Any

from pydantic import Field, field_validator

from houdi.base.services import Services
from houdi.net.service import Service
from houdi_common.records import Record
from houdi_common.settings import Address, Section, Token

OPEN_METEO = Service("Open-Meteo")
CREDIT = "Datos: [Open-Meteo.com](https://open-meteo.com/)"


class WeatherSettings(Section):
    """Clima"""

    open_meteo_base_url: Address = Field("https://api.open-meteo.com", description="Dirección de los pronósticos.")
    open_meteo_geocoding_base_url: Address = Field(
        "https://geocoding-api.open-meteo.com", description="Dirección del buscador de lugares."
    )
    open_meteo_api_key: Token | None = Field(
        None, description="Clave de un plan pago. Sin ella, Open-Meteo solo admite el uso no comercial."
    )


class Place(Record):
    name: str
    latitude: float
    longitude: float
    country_code: str = ""
    country: str = ""
    admin1: str = ""
    population: int = 0

    @property
    def title(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))


class _Places(Record):
    results: list[Place] = Field(default_factory=list)


class Moment(Record):
    """Now, or one hour. Times are the place's own, and any measure may be missing."""

    time: datetime | None = None
    weather_code: int | None = None
    temperature_2m: float | None = None
    apparent_temperature: float | None = None
    relative_humidity_2m: float | None = None
    wind_speed_10m: float | None = None
    precipitation_probability: float | None = None


class Day(Record):
    time: date
    weather_code: int | None = None
    temperature_2m_min: float | None = None
    temperature_2m_max: float | None = None
    precipitation_probability_max: float | None = None
    wind_speed_10m_max: float | None = None
    uv_index_max: float | None = None
    sunrise: datetime | None = None
    sunset: datetime | None = None


class Forecast(Record):
    current: Moment | None = None
    daily: list[Day] = Field(min_length=1)
    """From the place's today."""
    hourly: list[Moment] = Field(default_factory=list)

    @field_validator("daily", "hourly", mode="before")
    @classmethod
    def _as_rows(cls, columns: Any) -> Any:
        if not isinstance(columns, dict) or not all(isinstance(column, list) for column in columns.values()):
            raise ValueError("not parallel arrays")
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def places(services: Services, name: str, country: str | None = None) -> list[Place]:
    url = f"{services.settings(WeatherSettings).open_meteo_geocoding_base_url}/v1/search"
    params = {"name": name, "count": 30, "language": "es", **({"countryCode": country} if country else {})}
    return OPEN_METEO.ask(services, "GET", url, _Places.model_validate_json, params=params | _key(services)).results


def forecast(services: Services, place: Place, *, days: int, hourly: bool) -> Forecast:
    measures = [name for name in Moment.model_fields if name != "time"]
    params = {
        "latitude": place.latitude,
        "longitude": place.longitude,
        "current": ",".join(name for name in measures if name != "precipitation_probability"),
        "daily": ",".join(name for name in Day.model_fields if name != "time"),
        **({"hourly": ",".join(measures)} if hourly else {}),
        "timezone": "auto",
        "forecast_days": days,
    }
    url = f"{services.settings(WeatherSettings).open_meteo_base_url}/v1/forecast"
    return OPEN_METEO.ask(services, "GET", url, Forecast.model_validate_json, params=params | _key(services))


def _key(services: Services) -> dict[str, str]:
    key = services.settings(WeatherSettings).open_meteo_api_key
    return {"apikey": key} if key else {}
