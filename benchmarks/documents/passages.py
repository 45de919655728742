"""How often a question finds its page in a long document, and what that and a heavy web page cost.

Run from the repository's root: python -m benchmarks.documents.passages
"""

import random
import time

from houdi.features.documents.passages import select
from houdi.features.web.article import article_of
from houdi.features.web.fetch import Fetched
from houdi_common.work.documents import Document
from houdi_runner.documents.extract import extract
from tests.support.documents import pdf

PAGES, BUDGET = 300, 15_000
FILLER = (
    "el contrato las partes servicio plazo pago proveedor cliente obligación entrega acuerdo informe anual condiciones "
    "de la en que por con para según cada días mes garantía precio responsable personal equipo datos norma empresa"
)
FACTS = [
    ("La penalidad por rescindir antes de tiempo es de tres meses.", "¿Qué penalidades hay si rescindo el contrato?"),
    ("El depósito se devuelve a los sesenta días.", "¿cuándo devuelven el deposito?"),
    ("Los litigios se someten a los tribunales de Rosario.", "¿Qué tribunal interviene en un litigio?"),
    ("El precio se ajusta cada trimestre por inflación.", "¿Cómo son los ajustes del precio?"),
    ("No se admiten mascotas en el edificio.", "¿Puedo tener una mascota?"),
    ("La póliza 48213 cubre incendio y granizo.", "¿Qué cubre la poliza 48213?"),
    ("Las vacaciones se piden con un mes de aviso.", "¿Con cuánto aviso pido vacaciones?"),
    ("El inquilino paga las expensas ordinarias.", "¿Quién paga las expensas?"),
    ("El vehículo se entrega con el tanque lleno.", "¿Cómo devuelvo el auto?"),
    ("La remuneración sube en marzo.", "¿Cuándo aumenta el sueldo?"),
]


def timed(name, task):
    started = time.process_time()
    result = task()
    print(f"{name}: {time.process_time() - started:.2f} s of CPU")
    return result


def main():
    chance, words = random.Random(1), FILLER.split()
    pages = ["\n".join(" ".join(chance.choices(words, k=12)) + "." for _ in range(35)) for _ in range(PAGES)]
    places = chance.sample(range(PAGES), len(FACTS))
    for place, (fact, _) in zip(places, FACTS, strict=True):
        pages[place] += f"\n{fact}"
    lines = [line for page in pages for line in page.splitlines()]
    document = Document(**extract(pdf(*pages), "pdf"))
    chosen = timed(f"{len(FACTS)} questions", lambda: [select(document, question, BUDGET) for _, question in FACTS])
    missed = [question for (fact, question), one in zip(FACTS, chosen, strict=True) if fact not in one.text]
    print(f"Found {len(FACTS) - len(missed)} of {len(FACTS)}. Missed: {missed}")
    html = "<html><body><article>" + "".join(f"<div><p>{line}</p></div>" for line in lines * 2)
    page = Fetched("https://a.example/", "text/html", "utf-8", html.encode()[:2_000_000], cut=True)
    timed("A page of 2 MB", lambda: article_of(page))


if __name__ == "__main__":
    main()
