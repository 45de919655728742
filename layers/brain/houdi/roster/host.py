"""A runner, as its last heartbeat described it."""

from typing import ClassVar, TypeVar

from pydantic import Field

from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi_common.jobs import Heartbeat, Sight
from houdi_common.ports import Json, Key
from houdi_common.profiles import SYSADMIN, Profile, load_profiles, profiles_folder
from houdi_common.records import Record
from houdi_common.settings import InstallSettings, Settings

HOSTS = "host"
"""Starts the partition of everything about this install's runners, their signing keys included."""
ROSTER = Key(HOSTS, "roster")
_CEILINGS = {
    SYSADMIN: " Lo permite `HOUDI_SECURITY_PROFILE` en su runner, si está al día: `observe` para mirar, o "
    "`full-control` para además cambiar.",
    "admin": " Lo permite `HOUDI_SECURITY_PROFILE=full-control` en su runner.",
}


class Roster(Record):
    """The runners added besides the first. Only adding and revoking one writes it."""

    names: list[str] = Field(default_factory=list)


class RunnerKey(Record):
    key: str


class HostSlot(Record):
    """A feature's own small state about a host, stored with each heartbeat at no extra cost."""

    NAME: ClassVar[str]


S = TypeVar("S", bound=HostSlot)


class Host(Record):
    name: str
    heartbeat: Heartbeat | None = None
    seen_at: float = 0
    """By the brain's clock."""
    slots: dict[str, Json] = Field(default_factory=dict)

    def slot(self, kind: type[S]) -> S:
        return kind.unpack(self.slots.get(kind.NAME, {}))

    def keep(self, slot: HostSlot) -> None:
        self.slots[slot.NAME] = slot.pack()

    @property
    def unconfined(self) -> str | None:
        return self.heartbeat.unconfined if self.heartbeat else None

    @property
    def sight(self) -> Sight | None:
        return self.heartbeat.sight if self.heartbeat else None

    @property
    def blind(self) -> str | None:
        return self.sight.blind if self.sight else None

    @property
    def observes(self) -> bool:
        return self.sight is not None and self.sight.observes

    def require_changes(self) -> None:
        if self.observes:
            raise Refusal(
                f"El equipo {code(self.name)} solo deja mirar: su runner tiene `HOUDI_SECURITY_PROFILE=observe`. "
                "Para cambiar algo hace falta `full-control`."
            )

    def is_online(self, settings: Settings, now: float) -> bool:
        silence = settings(InstallSettings).houdi_runner_offline_seconds
        return self.heartbeat is not None and not self.heartbeat.leaving and now - self.seen_at < silence

    def profiles(self, services: Services) -> dict[str, Profile]:
        """The runner's own. Until it has spoken, the brain's defaults stand in for them."""
        if self.heartbeat is None:
            return services.shared(_default_profiles)
        return {profile.name: profile for profile in self.heartbeat.profiles}

    def profile(self, services: Services, name: str) -> Profile:
        profiles = self.profiles(services)
        if name not in profiles:
            accepted = ", ".join(map(code, profiles))
            refusal = f"El equipo {code(self.name)} no acepta el perfil {code(name)}. Acepta: {accepted}."
            raise Refusal(refusal + _CEILINGS.get(name, ""))
        return profiles[name]


def host_key(name: str) -> Key:
    return Key(f"{HOSTS}#{name}")


def _secret_key(name: str) -> Key:
    return Key(f"{HOSTS}#{name}", "key")


def first_host(settings: Settings) -> str:
    return settings(InstallSettings).houdi_runner_name


def host_named(records: Transaction, name: str) -> Host:
    return records.read(Host, host_key(name)) or Host(name=name)


def host_names(settings: Settings, records: Transaction) -> list[str]:
    return list(dict.fromkeys([first_host(settings), *(records.read(Roster, ROSTER) or Roster()).names]))


def all_hosts(settings: Settings, records: Transaction) -> list[Host]:
    names = host_names(settings, records)
    records.fetch(map(host_key, names))
    return [host_named(records, name) for name in names]


def check_known(settings: Settings, records: Transaction, name: str) -> str:
    names = host_names(settings, records)
    if name.lower() not in names:
        mine = ", ".join(map(code, names))
        raise Refusal(f"No conozco el equipo {code(name[:40])}. Tengo: {mine}. El del chat se elige con `/host set`.")
    return name.lower()


def signing_key(settings: Settings, records: Transaction, name: str) -> str | None:
    if name == first_host(settings):
        return settings(InstallSettings).houdi_runner_key
    stored = records.read(RunnerKey, _secret_key(name)) if 0 < len(name) <= 30 else None
    return stored.key if stored else None


def enrol(records: Transaction, name: str, key: str) -> None:
    records.put(ROSTER, Roster(names=sorted({*(records.read(Roster, ROSTER) or Roster()).names, name})))
    records.put(_secret_key(name), RunnerKey(key=key))


def remove_host(records: Transaction, name: str) -> None:
    """Its reports are no longer believed, and nothing more is sent to it."""
    records.put(ROSTER, Roster(names=[n for n in (records.read(Roster, ROSTER) or Roster()).names if n != name]))
    records.delete(_secret_key(name))
    records.delete(host_key(name))


def _default_profiles(services: Services) -> dict[str, Profile]:
    return load_profiles(profiles_folder(services.settings(InstallSettings)))
