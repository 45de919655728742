"""Reading what a monitor posts. The webhook imports this, and nothing else of the feature."""

import json
from typing import Any, Literal

from houdi.base.ids import digest
from houdi.chats.events import Event
from houdi.net.attempt import mapping
from houdi_common.limits import watches as limits
from houdi_common.records import Record
from houdi_common.text import shorten, well_formed

State = Literal["firing", "resolved", "notice"]
_TITLE_CHARS = 160
_SAYING = ("title", "msg", "message", "text")
_KUMA_STATES: dict[str, State] = {"0": "firing", "1": "resolved"}
"""Pending and maintenance are no news."""


class Alert(Record):
    """Its texts are someone else's, as they came."""

    identity: str
    state: State
    """A `notice` will have no recovery."""
    title: str
    text: str


class Posted(Event):
    KIND = "alerts.posted"

    person: str
    monitor: str
    alerts: list[Alert]
    left_out: int = 0


def read(body: str) -> list[Alert] | None:
    """None if it is empty. What is in no known shape is text."""
    try:
        data = mapping(json.loads(body))
    except (ValueError, RecursionError):
        data = {}
    if isinstance(data.get("alerts"), list) and all(isinstance(each, dict) for each in data["alerts"]):
        return [_from_alertmanager(each) for each in data["alerts"]]
    if mapping(data.get("monitor")) and mapping(data.get("heartbeat")):
        return _from_kuma(data["monitor"], data["heartbeat"])
    said = _texts(data, *_SAYING)
    others = [f"{key}={text}" for key in data if key not in _SAYING for text in _texts(data, key)]
    text = "\n".join([*said, ", ".join(others)]).strip() if said else body.strip()
    first, _, rest = text.partition("\n")
    return [_alert(text, "notice", first, rest if len(first) <= _TITLE_CHARS else text)] if text else None


def _from_alertmanager(alert: dict[str, Any]) -> Alert:
    """Grafana's are the same. One post mixes firing and resolved ones."""
    labels, annotations = mapping(alert.get("labels")), mapping(alert.get("annotations"))
    name, where = "".join(_texts(labels, "alertname")), _texts(labels, "instance", "service", "job")[:1]
    state: State = "resolved" if alert.get("status") == "resolved" else "notice" if name == "TestAlert" else "firing"
    others = [f"{key}={value}" for key, value in labels.items() if key not in ("alertname", "instance")]
    lines = [*_texts(annotations, "summary", "description", "message"), ", ".join(others)]
    title = (name or "alerta sin nombre") + "".join(f" en {place}" for place in where)
    return _alert(alert.get("fingerprint") or labels, state, title, "\n".join(lines))


def _from_kuma(monitor: dict[str, Any], heartbeat: dict[str, Any]) -> list[Alert]:
    if (state := _KUMA_STATES.get(str(heartbeat.get("status")))) is None:
        return []
    url = [each for each in _texts(monitor, "url") if not each.endswith("://")]
    where = "".join(url) or ":".join(_texts(monitor, "hostname", "port"))
    title = "".join(_texts(monitor, "name")) + (f" ({where})" if where else "")
    return [_alert(["kuma", monitor.get("id")], state, title, "".join(_texts(heartbeat, "msg")))]


def _texts(data: dict[str, Any], *keys: str) -> list[str]:
    return [text for key in keys if isinstance(data.get(key), str | int) and (text := str(data[key]).strip())]


def _alert(identity: object, state: State, title: str, text: str) -> Alert:
    return Alert(
        identity=digest(identity)[:16],
        state=state,
        title=well_formed(shorten(" ".join(title[:1_000].split()), _TITLE_CHARS)),
        text=well_formed(shorten(text.strip(), limits.ALERT_CHARS)),
    )
