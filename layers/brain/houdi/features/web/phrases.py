"""Understanding requests for news, searches and pages."""

import math
import re

from houdi.features.web.links import BARE_ADDRESS, LINK
from houdi.spanish.countries import country_named
from houdi.spanish.hearing import Utterance
from houdi.spanish.leftovers import is_nearly_a_day
from houdi.spanish.ordinals import ORDINAL, place_of
from houdi.spanish.reading import ABOUT, AND_TELL_ME, MANNER, SUM_IT_UP
from houdi.spanish.zones import zone_named
from houdi_common.ports import Json
from houdi_common.text import fold

_NTH = rf"(?P<number>\d{{1,2}}|{ORDINAL})"
_SEARCH = (
    r"(?:me )?(?:busca|buscame|buscar|buscarme|buscas|busque|busqueme|averigua|averiguame|investiga|fijate|checa"
    r"|consulta)"
)
_GIVE = (
    rf"(?:{_SEARCH}|(?:me )?(?:dime|decime|di|dame|das|dar|darme|decirme|contame|cuentame|cuentas|contas|contarme"
    r"|contar"
    r"|muestrame|mostrame|muestra|mostrarme|ensename|pasame|tirame|echame|traeme|leeme|lee|leer|leerme|ver|ponme|pon|ensena"
    r"|ensenarme|consultar|obtener|recibir|dejame ver|hablame de|habla de|escuchemos|saca|sacar|coge|coger|consigue"
    r"|comprueba|revisa|encuentrame|proporciona(?:me)?|averiguar|buscarme|dime sobre|cuentame sobre|actualizame (?:con"
    r"|sobre)|reproduce|envia(?:me)?|manda(?:me)?|hazme saber(?: sobre)?)"
    r"|(?:quiero|quisiera|necesito|me gustaria)(?: saber| ver| leer| conocer| escuchar| oir)?|ponme al dia (?:con|de"
    r"|sobre))"
)
_MORE_THAN_A_QUERY = re.compile(
    r"\b(?:y|e) (?:luego|despues|me|lo|la|le|si|que|\w+(?:ame|eme|ime|[aei]l[oa]s?|ele)|manda|envia|guarda|resumi"
    r"|resume|crea"
    r"|agenda|anota|escribe|escribi|compara|abre|abri|arma|haz|hace|dime|borra|ejecuta|instala|descarga|baja)\b"
    r"|\b(?:todos los|todas las (?!(?:nuevas |ultimas )?no[tv])|cada|a las \d|en \d+ (?:min|hora)|por (?:mail|correo"
    r"|email|whatsapp)|avisame"
    r"|recordame|recuerdame"
    r"|mis?|tus?|nuestr[oa]s?|eso|esto|ello|workspace|(?:el|este|ese) (?:archivo|documento|tema)|(?:los|en) "
    r"(?:correos|mails|logs|archivos)"
    r"|en (?:el correo|el mail|gmail|la memoria|el servidor|la carpeta))\b|https?://|[\n;]"
)
_WHEN = (
    r"(?: (?P<today>(?:de |para )?hoy(?: dia)?|del dia(?: de hoy|(?! (?:de|del|inter|mund|nac)))|de (?:esta|la) "
    r"(?:manana|tarde|noche)|esta (?:manana|tarde|noche)|en este momento|ahora mismo|ahora"
    r"|de ultima hora|de las ultimas horas|de ultimo momento|del momento)| (?P<yesterday>de ayer)"
    r"| (?P<week>(?:de )?(?:esta|la|la ultima) semana|(?:de|en) (?:los ultimos|estos) dias)"
    r"| (?P<month>del mes|de este mes|del ultimo mes)"
    r"| (?:de|en) (?:las ultimas (?P<hours>\d\d?) (?:horas|hs)|los ultimos (?P<days>\d\d?) dias))"
)
_ADJECTIVES = (
    r"(?: (?:mas )?(?:recientes?|frescas|importantes?|interesantes|destacad[oa]s|actuales|nuev[oa]s|principales"
    r"|relevantes|actualizadas|populares|diarias|ultimas))*"
)
_SECTIONS = {
    "internacionales": "internacional",
    "mundiales": "internacional",
    "del mundo": "internacional",
    "en el mundo": "internacional",
    "deportivas": "deportes",
    "economicas": "economía",
    "financieras": "finanzas",
    "politicas": "política",
    "tecnologicas": "tecnología",
    "cientificas": "ciencia",
    "policiales": "policiales",
    "nacionales": "",
    "de actualidad": "",
    "del pais": "",
    "en el pais": "",
}
_SUBJECT = (
    rf"(?: (?P<section>{'|'.join(_SECTIONS)})| (?:del mundo(?: del?)?|sobre|acerca del?|relacionadas? con"
    r"|en relacion con|respecto a|del?"
    rf"|en) (?P<topic>(?!est[aeo]s? |es[aeo]s? |una? ).{{2,80}}))?"
)
_HAPPENS = (
    r"(?:lo )?que (?:pasa|paso|esta pasando|ha pasado|ocurre|ocurrio|esta ocurriendo|ha ocurrido|sucede|sucedio"
    r"|esta sucediendo|hay de nuevo|novedades hay)(?: recientemente| ultimamente)?"
)
_NEWS = (
    rf"(?:{_GIVE} |(?:abre|abri|encuentra|consigueme|mostrar|informame (?:de|sobre)) )?"
    r"(?:(?:cuales son|cual es|como (?:son|estan|vienen)|tienes|tenes|que onda(?: con)?|que hay (?:de nuevo )?en"
    rf"|{_HAPPENS} en|sobre|que dicen|que|hay"
    r"|(?:un )?resumen de|lo (?:ultimo|mas reciente) en) )?"
    r"(?:(?:todas |algunas? de |una lista de )?(?:las|los|algunas?|algun|unas|la|el) )?(?:(?:ultim[oa]s?|principales"
    r"|nuev[oa]s?) )*"
    rf"(?:noticias?|titulares|(?<=ultimo )titular|novedades(?=(?: hay)? (?:sobre|del?|en) )){_ADJECTIVES}(?: hay"
    r"| tienes| tenes| han salido)?"
    rf"{_SUBJECT}{_ADJECTIVES}",
    rf"(?:{_GIVE} |hay |cual(?:es)? (?:es|son) )?(?:(?:las?|los|algunas?|algun|un) )?(?:(?:ultim|nuev)[oa]s? )?"
    rf"(?:articulos?|actualizacion(?:es)?|(?<=ultima )informacion|acontecimientos){_ADJECTIVES} "
    r"(?:sobre|acerca del?|del?|en) (?!est[aeo]s? |es[aeo]s? |noticia)(?P<topic>.{2,60})",
    rf"(?:{_GIVE} )?(?:cual(?:es)? (?:es|son|fueron) )?(?:el |los )?(?P<topic>resultados? de las elecciones)",
    rf"(?:{_GIVE} )?(?:(?:que|cual) es )?lo ultimo (?:sobre|del?|en) (?P<topic>.{{2,40}})",
    rf"(?:{_GIVE} )?(?:(?:cuales son|hay) )?(?:las |los )?(?:ultim[oa]s )?(?:actualizaciones|articulos|reportes"
    r"|informes) "
    r"de (?:las )?(?:ultimas )?noticias(?: (?:sobre|acerca de|de) (?P<topic>.{2,80}))?",
    rf"(?:{_GIVE} )?{_HAPPENS} (?P<section>en el mundo|en el pais)",
    rf"(?:{_GIVE} )?{_HAPPENS} (?:en|con|sobre) (?P<topic>.{{2,40}})",
)
_PUBLIC = (
    r"(?:(?:el|la|los|las|resultados? de las) )?(?:economia|politica|finanzas|mercados|bolsa|dolar(?: blue| oficial)?"
    r"|inflacion|elecciones"
    r"|gobierno|congreso|deportes?|futbol|tenis|formula (?:1|uno)|mundial|seleccion|libertadores|champions|liga mx"
    r"|boca(?: juniors)?|river(?: plate)?|colo[ -]colo|chivas|cruz azul|tecnologia|ciencia|inteligencia artificial|ia"
    r"|cripto(?:monedas)?|bitcoin|litio|cobre|petroleo|cine|musica|cultura|espectaculos|farandula|videojuegos"
    r"|cambio climatico|actualidad|brasil|china|rusia|ucrania|gaza|iran|japon|alemania|italia|canada|europa"
    r"|presidente|senado|guerra|huelga|protestas?|huracan|terremoto|pandemia|medio ambiente|educacion|moda"
    r"|campana electoral|encuestas|primer ministro|cumbre"
    r"|medio oriente|latinoamerica|america latina)"
    r"(?: (?:argentin|chilen|mexican|espanol)[oa]?| internacional| electorales| presidenciales)?"
    r"|(?:(?:el|la|las) )?(?:presidente|elecciones|huracan|terremoto|guerra|protestas?) .+"
)
"""What nobody asks after as they would a friend, an order or a server."""
_SURELY_NEWS = (
    r"noticia|titular|(?:las|ultimas) novedades (?:sobre|en)|articulos? sobre|que novedades hay (?:sobre|en) (?!el "
    r"|la )"
    r"|(?:lo ultimo|actualizaci\w+(?: \w+){0,3}) sobre (?!el |la )"
)
_A_PERIOD = (
    r"\b(?:(?:ultim[oa]s?|hace|este|estos) (?:\w+ )?(?:horas?|dias?|semanas?|mes|meses|anos?|finde)"
    r"|(?:semana|mes|ano) pasad[oa]|anoche|anteayer|antier|ayer)\b"
    r"|^(?:el |la )?(?:manana|lunes|martes|miercoles|jueves|viernes|sabado|domingo|finde|fin de semana)$"
)
_DAYS = {"today": 1, "yesterday": 2, "week": 7, "month": 30}


def hear_news(utterance: Utterance) -> Json | None:
    if not re.search(
        "notici|titular|novedad|mundo|pais|pas[ao]|ocurr|suced|de nuevo|ultim|articulo|actualiz|acontec|eleccion",
        utterance.folded,
    ):
        return None
    if len(utterance.text) > 200 or _MORE_THAN_A_QUERY.search(utterance.folded):
        return None
    period = utterance.match(rf"(?P<before>.*?){_WHEN}(?P<after>(?: .*)?)") or {}
    rest = Utterance(period["before"] + period.get("after", ""), utterance.now) if "before" in period else utterance
    heard = next((heard for heard in map(rest.match, _NEWS) if heard is not None), None)
    if heard is None or ("topic" in heard and _may_be_personal(rest.folded) and not _is_public(heard["topic"])):
        return None
    topic = heard.get("topic") or _SECTIONS.get(fold(heard.get("section", "")), "")
    # A period that was not understood is no topic.
    if re.search(rf"^(?:tiempo|clima)$|{_A_PERIOD}", fold(topic)):
        return None
    if any(map(is_nearly_a_day, fold(topic).split())):
        return None
    topic = re.sub(r"^(?:el|la|los|las|EL|LA|LOS|LAS) ", "", topic)
    days = next((days for name, days in _DAYS.items() if name in period), None)
    days = days or int(period.get("days", 0)) or math.ceil(int(period.get("hours", 0)) / 24)
    return {name: value for name, value in {"topic": topic, "days": days}.items() if value}


def _may_be_personal(request: str) -> bool:
    """As are "¿hay noticias de Juan?", "novedades del pedido" and "¿qué pasa con nginx?"."""
    asks_after = re.match(r"(?:hay|que|tienes|tenes|algunas?) (?:\w+ ){0,2}noticias? (?:\w+ )?del? ", request)
    return bool(asks_after) or not re.search(_SURELY_NEWS, request)


def _is_public(topic: str) -> bool:
    return bool(zone_named(topic) or country_named(topic) or re.fullmatch(_PUBLIC, fold(topic)))


_ONLINE = r"(?:en|por) (?:internet|la web|google|la red|linea)"
_SEARCHES = (
    rf"(?:{_SEARCH} {_ONLINE}|googlea(?:me|r)?|guglea|(?:haz|hace) una busqueda(?: {_ONLINE}| web))[:,]?"
    r"(?: (?:info|informacion))?(?: (?:sobre|acerca de|de))? (?P<query>.+)",
    rf"{_SEARCH}(?: (?:info|informacion) (?:sobre|acerca de|de))? (?P<query>.+) {_ONLINE}",
    rf"{_GIVE} (?:(?:unos|algunos) )?(?:links|enlaces|paginas web|sitios web) (?:sobre|de|acerca de) (?P<query>.+)",
    rf"{_SEARCH} (?:el |la )?(?P<query>(?:precio|cotizacion) .+)",
)


def hear_search(utterance: Utterance) -> Json | None:
    if len(utterance.text) > 300 or _MORE_THAN_A_QUERY.search(utterance.folded):
        return None
    heard = next(filter(None, map(utterance.match, _SEARCHES)), None)
    vague = heard and re.search(
        r"^(?:algo|info|informacion|mas|lo mismo)$|\.(?:pdf|xlsx|csv|docx|txt)\b", fold(heard["query"])
    )
    return None if vague else heard


def hear_more(utterance: Utterance) -> Json | None:
    pattern = (
        rf"(?:{_GIVE} )?(?:mas (?:resultados|noticias|links|enlaces)|(?:los )?siguientes resultados|otros resultados)"
    )
    return utterance.match(pattern) if utterance.listing == LINK else None


_OPEN = r"(?:abre|abri|abrir|abrime|abreme|lee|leer|leeme|entra (?:a|en)|visita|mira)"


def number_of(word: str) -> str:
    return str(place_of(word) or word)


def hear_page(utterance: Utterance) -> Json | None:
    if utterance.focus == LINK and utterance.match(SUM_IT_UP + MANNER) is not None:
        return {"question": utterance.text}
    if utterance.listing != LINK and "." not in utterance.text:
        return None
    target = (
        rf"(?:(?:(?:est[ae]|la|el) (?:pagina|nota|noticia|link|enlace|articulo|sitio|pdf)|esto):? )?"
        rf"(?P<url>https?://\S+?|{BARE_ADDRESS})"
    )
    if utterance.listing == LINK:
        noun = "(?:link|enlace|resultado|noticia|nota)"
        target = rf"(?:{target}|(?:el |la )?(?:{noun} )?(?:numero )?{_NTH}(?: {noun})?)"
    patterns = (
        (rf"{_OPEN} {target}", False),
        (rf"{_OPEN} {target},? y (?P<ask>{SUM_IT_UP}{MANNER})", True),
        (rf"(?:{ABOUT}|que dice):? {target}{MANNER}", True),
        (rf"{_OPEN} {target}{AND_TELL_ME}", True),
        (rf"(?P<url>https?://\S+?),? ¿?(?P<ask>{SUM_IT_UP}{MANNER}|de que (?:se )?trata)", True),
    )
    for pattern, asks in patterns if len(utterance.text) < 2_100 else ():
        if heard := utterance.match(pattern):
            return {
                "target": heard.get("url") or number_of(heard["number"]),
                **({"question": heard.get("ask") or heard.get("inquiry", utterance.text)} if asks else {}),
            }
    return None
