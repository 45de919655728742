"""The base of every link that Houdi gives out. It comes from the settings, never from a request's `Host`."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from houdi.channels.bridge_types import BridgeSettings
from houdi_common.settings import InstallSettings, Settings

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class PublicAddress:
    url: str
    """With no slash at its end."""

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def caveat(self) -> str:
        """What a reply with such a link must add, in Markdown. Empty if other machines can open it."""
        if not self.is_loopback:
            return ""
        return (
            "Esa dirección solo funciona en el equipo donde corre Houdi, con `houdi up` en marcha. "
            "Para usarla desde otro, define `HOUDI_PUBLIC_URL`."
        )


def public_address(settings: Settings) -> PublicAddress:
    """`HOUDI_PUBLIC_URL`; or else the stack's address; or else where `houdi up` listens."""
    bridge = settings(BridgeSettings)
    of_stack = bridge.houdi_bridge_url if settings(InstallSettings).houdi_stack else None
    if given := bridge.houdi_public_url or of_stack:
        return PublicAddress(given)
    host = _EVERY_ADDRESS.get(bridge.houdi_local_api_host, bridge.houdi_local_api_host)
    return PublicAddress(f"http://{f'[{host}]' if ':' in host else host}:{bridge.houdi_local_api_port}")
