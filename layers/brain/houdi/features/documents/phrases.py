"""Understanding requests to read a document."""

import re

from houdi.spanish.hearing import Utterance
from houdi.spanish.reading import ABOUT, AND_TELL_ME, MANNER, MEMORY_FILE, SUM_IT_UP
from houdi_common.ports import Json

FILE = "file"
_RICH = "pdf|docx?|pptx?|xlsx?|od[tps]|rtf|eml"
_PLAIN = "txt|md|csv|tsv|json|ya?ml|xml|html?|log(?:[.-][0-9]+)?"
_PICTURES = "jpe?g|png|hei[cf]|tiff?|webp"
_COMPRESSED = "(?<!tar.)(?:gz|bz2|xz|zst)"
EXTENSIONS = f"{_RICH}|{_PLAIN}|{_PICTURES}|{_COMPRESSED}"
_OF_MEMORY = re.compile(f" {MEMORY_FILE}")
_NOUN = r"(?:(?:el|la|este|esta|mi) )?(?:(?:archivo|documento|fichero|pdf|planilla|presentacion|word|excel) )?"
_WORD = (
    r"(?!(?:y|e|o|con|en|que|para|los|las|todos|un|una|correo|mail|adjunto|paginas?|hojas?|diapositivas?) )[\w()-]+ "
)
_HERE = r"(?: (?:del|en el|de mi|en mi|en|de) workspace)?"
_PAGES = r"(?:las? (?:paginas?|diapositivas?) (?P<first>\d{1,5})(?:(?: a la | al? |-)(?P<last>\d{1,5}))? del? )?"
_QUESTION = (
    r"(?:cual(?:es)? (?:es|son|fue|era)|(?:de |a )?cuant[oa]s?|quien(?:es)?|cuando (?:vence|termina|empieza|es)"
    r"|que (?:\w+ )?(?:dice|hay|figuran?|aparecen?))(?: [^,;\n]{2,150})?"
)
_NOT_ITS_CONTENT = r"\b(?:pesa|ocupa|tamano|ruta|carpeta|permisos|modific\w+|lineas)\b"
_NO_NAME = (
    r"y|e|que|en|con|para|por|est[aeo]|es[aeo]|anterior|adjunt[oa]|ultimo|nuevo|correo|mail|arriba|antes|recien|hoy|ayer"
    r"|complet[oa]|enter[oa]|brevemente|otra|numero|pagina|web|link|\d{1,3}"
)
_BY_ITS_KIND = (
    r"(?:el|la|mi) (?:pdf|documento|word|excel|planilla|presentacion) (?:del? )?(?:la |los |las )?"
    rf"(?P<path>(?:(?!(?:{_NO_NAME})\b)\w+\b ?){{1,3}}(?<! ))"
)


def _named(extensions: str) -> str:
    quoted = rf"[\"“«'](?P<quoted>[^\"”»'\n]+\.(?:{extensions}))[\"”»']"
    return rf"{_NOUN}(?:{quoted}|(?!www\.)(?P<path>(?:{_WORD}){{0,4}}[\w./()-]+\.(?:{extensions}))){_HERE}"


def _first(utterance: Utterance, *patterns: str) -> dict[str, str]:
    heard = next(filter(None, map(utterance.match, patterns)), {}) if len(utterance.text) < 400 else {}
    if "first" in heard:
        heard["pages"] = "-".join(filter(None, (heard.pop("first"), heard.pop("last", ""))))
    return {"path" if name == "quoted" else name: value for name, value in heard.items()}


def hear_reading(utterance: Utterance) -> Json | None:
    if "." not in utterance.text or _OF_MEMORY.search(utterance.folded):
        return None
    verb = (
        r"(?:lee|leeme|leer|abre|abri|abrir|abrime"
        r"|(?:extrae|extraer|saca|mostrame|muestrame|dame) el (?:texto|contenido) del?)"
    )
    shown = rf"(?:mostrame|muestrame|que (?:dice|hay en)) {_named(_PLAIN)}"
    if re.match(rf"abr.*\.(?:{_PICTURES})\b", utterance.folded):
        return None  # Whoever opens a picture wants to see it.
    return _first(utterance, rf"{verb} {_PAGES}{_named(EXTENSIONS)}", shown) or None


def hear_question(utterance: Utterance) -> Json | None:
    if (
        utterance.focus == FILE
        and utterance.match(rf"(?:{SUM_IT_UP}|{ABOUT} (?:el|este|ese) (?:documento|archivo|pdf)){MANNER}") is not None
    ):
        return {"question": utterance.text}
    if utterance.listing == FILE and (
        heard := utterance.match(rf"{ABOUT} (?:el )?(?:archivo )?(?P<n>\d{{1,3}}){MANNER}")
    ):
        return {"path": heard["n"], "question": utterance.text}
    if "." not in utterance.text:
        heard = _first(utterance, rf"{ABOUT} {_BY_ITS_KIND}{MANNER}")
        return {**heard, "question": utterance.text} if heard else None
    file, rich = _named(EXTENSIONS), _named(_RICH)
    heard = _first(
        utterance,
        rf"{ABOUT} {_PAGES}{file}{MANNER}",
        rf"(?:en (?:el |mi )?workspace )?(?:hay|tengo|subi|deje) (?:un |una )?{file}[,.;]? "
        rf"(?:y )?(?P<ask>{SUM_IT_UP}){MANNER}",
        rf"(?:lee|abre|abri) {file},? y (?P<ask>{SUM_IT_UP}){MANNER}",
        rf"que dice {_PAGES}{rich}(?: (?:sobre|acerca de|del?|respecto al?) [^,;]+)?",
        rf"(?:revisa|revisame|checa|(?:echale|pegale|dale) una? (?:ojo|vistazo|mirada|leida) a) {rich}",
    )
    if not (heard or re.search(_NOT_ITS_CONTENT, utterance.folded)):
        heard = _first(
            utterance,
            rf"(?:lee|abre|abri|revisa|mira) {file}{AND_TELL_ME}",
            rf"(?:en|segun) {rich}[,:]? ¿?{_QUESTION}",
            rf"{_QUESTION},? (?:en|segun) {rich}",
            rf"(?:busca|buscame|fijate) en {rich} [^,;\n]{{3,150}}",
        )
    # The model reads the whole message anyway; the question only chooses passages.
    question = "" if heard.pop("ask", "") else heard.pop("inquiry", utterance.text)
    return {**heard, "question": question} if heard else None
