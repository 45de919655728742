"""What is sent to a model: the size of a new chat's first request, and how much of a conversation can be cached.

python -m benchmarks.prompts

The cache is simulated on the requests that the real SDKs send to the tests' fake, by each provider's documented rule,
in characters of JSON. The calls are taken to be close enough in time for nothing to expire.
"""

import json
from contextlib import contextmanager

from benchmarks.speed.setting import folder
from tests.support.backends import OnSqlite
from tests.support.caching import cached_share
from tests.support.gmail import FakeGmail
from tests.support.models import DIALECTS, FakeModels, calls, runs
from tests.support.plugins import install, reference
from tests.support.world import World

ANSWER = "Revisé lo que pediste y no veo nada urgente. El servicio responde bien y queda espacio de sobra. " * 3
CONVERSATION = [
    ("hola, ¿cómo estás?", None),
    ("¿qué ocupa más espacio en mi workspace?", runs("du -s .")),
    ("¿y eso es mucho para un servidor chico?", None),
    ("explícame qué es un inodo", None),
    ("¿cómo veo cuántos me quedan?", runs("df -i .")),
    ("recuérdame mañana a las 10 revisar el respaldo", "router"),
    ("pensándolo bien a esa hora estoy en reunión, mejor tras el almuerzo", calls("use_tool", name="list_tasks")),
    ("gracias. ¿conviene respaldar con rsync o con tar?", None),
    ("dame un ejemplo de cada uno", None),
    ("prepara un lugar para guardarlos", calls("use_tool", name="make_folder", arguments={"path": "respaldos"})),
    ("/status", "router"),
    ("¿eso que dice del equipo está bien?", None),
    ("¿el servidor anda cargado últimamente o me parece?", runs("uptime", "free -m")),
    ("¿qué significa el load average?", None),
    ("mi jefa se llama Marta y prefiere informes cortos", None),
    ("redáctale un párrafo con lo que vimos", None),
    ("más formal", None),
    ("¿cuál de mis recordatorios te parece más urgente?", calls("use_tool", name="list_tasks")),
    ("resume lo que hablamos", None),
    ("perfecto, eso es todo por hoy", None),
]
FIRST_MESSAGES = ("hola, ¿cómo estás?", "¿podés pasar lo del dentista para un rato más tarde?")


@contextmanager
def opened():
    with folder() as place, FakeModels() as model:
        world = World(OnSqlite(place / "home"), place, model)
        model.otherwise = ANSWER
        try:
            yield world
        finally:
            world.close()


def first_requests():
    with opened() as world, FakeGmail() as gmail:
        chat = 0
        for mail, variables in (("", {}), (" with Gmail and MCP", gmail.variables())):
            if variables:
                install(world, reloj=reference("time"))
            for profile in ("operator", "sysadmin"):
                world.configure(DEFAULT_AGENT=profile, **variables)
                for text in FIRST_MESSAGES:
                    world.send(text, chat=(chat := chat + 1))
                sizes = (f"{len(json.dumps(prompt.body)):,}" for prompt in world.model.prompts[-2:])
                yield f"First request, {profile}{mail}: talk; an order", "; ".join(sizes)


def conversations():
    for dialect in DIALECTS:
        with opened() as world:
            world.configure(**world.model.variables(dialect))
            for text, first in CONVERSATION:
                world.model.will(*([] if first in (None, "router") else [first]))
                world.send(text)
                world.now += 60
            prompts = world.model.prompts
            yield f"Cacheable input, {dialect}, {len(prompts)} requests", f"{cached_share(prompts):.1%}"


if __name__ == "__main__":
    for what, figure in (*first_requests(), *conversations()):
        print(f"| {what} | {figure} |", flush=True)
