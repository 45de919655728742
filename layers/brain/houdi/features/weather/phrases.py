"""Understanding a question about the weather: what is asked, where and when."""

import re
import unicodedata
from dataclasses import replace
from typing import Literal

from houdi.features.weather import periods
from houdi.router.verbs import is_order
from houdi.spanish import leftovers
from houdi.spanish.countries import country_named
from houdi.spanish.hearing import Utterance, matching
from houdi.spanish.zones import zone_named
from houdi_common.ports import Json
from houdi_common.text import fold

About = Literal["general", "rain", "snow", "storm", "cold", "heat", "sun", "wind", "fog", "daylight", "uv"]

_TELL = (
    r"(?:(?:y|oye|che|a ver) )?(?:(?:me )?(?:dime|decime|di|dame|das|dices|decis|decirme|darme|decir|dar|contame"
    r"|cuentame|muestrame|mostrame|muestra|mostrar|mostrarme|ensename|pasame|tirame|busca|buscame|buscar|consulta"
    r"|consultar|revisa|checa|chequea|comprueba|comprobar|confirma|mira|fijate|ver|averigua|encuentra|sabes|sabe"
    r"|sabrias decirme|cachai|crees|dicen|se supone|se espera|es probable|sera|(?:tienes|tenes) (?:alguna )?idea de"
    r"|informame(?: de| sobre)?|informacion (?:de|sobre)"
    r"|obtener|obten|encuentrame|abre|pregunta por|hazme saber|hacer saber|hacerme saber|dejame ver|dime sobre"
    r"|hablame de"
    r"|(?:quiero|quisiera|necesito|me gustaria|queria)(?: saber| ver| conocer|(?= (?:el|la|un) ))) )?(?:si "
    r"|(?<= )que (?=va|ll|ha|nev|niev|est))?"
)
_WILL = r"(?:(?:se )?(?:va|van|ira|vaya|vuelve|volvera) a |va |puede |podria |sigue |seguira |va a seguir )"
_IS = (
    r"(?:esta|estara|es|sera|son|seran|sigue|seguira|va|viene|anda|andara|pinta|se viene|se ve|amanece|amanecera"
    rf"|{_WILL}(?:estar|ser|ponerse|amanecer))"
)
_MAKES = rf"(?:hace|hara|esta haciendo|{_WILL}(?:hacer|haciendo))"
_THERE = (
    rf"(?:hay|habra|tenemos|tendremos|vamos a tener|{_WILL}(?:haber|caer)|cae|caera|esta cayendo|se esperan?|se preven?"
    r"|anuncian|dan|pronostican|se vienen?|vienen?|esta (?:previst[oa]|pronosticad[oa]|anunciad[oa]))"
)
_MUCH = r"(?:(?:much[oa]s?|muy|hart[oa]|bastante|demasiado|algo de|un poco de|mas|tanto|alguna?|una?) )?"
_CHANCE = (
    rf"(?:(?:que|cual es (?:la|el)|cuales son las|cuantas?|la|{_THERE}) )?{_MUCH}"
    r"(?:probabilidad(?:es)?|posibilidad(?:es)?|chances?|porcentaje|riesgo|pronostico|prevision)"
    r"(?: hay| habra)? de(?: que)?"
)
_NEED = (
    r"(?:(?:necesito|necesitare|voy a necesitar|debo|deberia|tengo que|tendre que|hay que|(?:me )?(?:hace|hara) falta"
    r"|(?:me )?conviene|es necesario|sera necesario|ocupo)"
    r"(?: (?:de )?(?:llevar(?:me)?|usar|ponerme|coger|sacar|traer|empacar|salir con))?"
    r"|me tengo que (?:poner|llevar)|(?:me )?llevo|me pongo|salgo con|saco|cojo)(?: (?:el|la|un|una|mi|mis|las|los))?"
)
_WEATHER = r"(?:clima|tiempo|climita)"
_REPORT = (
    r"(?:(?:pronostico|prevision|prediccion|reporte|informe|parte|estado|condiciones) "
    rf"(?:del? {_WEATHER}|meteorologic[oa]s?|climatic[oa]s?)|pronostico|prevision)"
    r"(?: extendido| semanal| actual(?:es)?)?"
)
_DEGREES = (
    r"(?:temperaturas?(?: (?:maximas?|minimas?|mas alta|mas baja|actual|exterior|ambiente))?"
    r"(?: y (?:la )?(?:maximas?|minimas?))?|sensacion termica|humedad)"
)


def _falls(verbs: str, infinitive: str, nouns: str) -> str:
    return (
        rf"(?:(?:cuando|a que hora|que dias?|cuanto) )?(?:{verbs}|{_WILL}(?:{infinitive}))(?: mucho| fuerte)?"
        rf"|(?:cuando )?{_THERE} {_MUCH}(?:{nouns})(?: en el pronostico| prevista| pronosticada)?"
        rf"|{_CHANCE} (?:{nouns}|{verbs}|{infinitive})(?: hay| habra)?"
    )


def _feels(adjectives: str) -> str:
    """Not a bare "está frío", which could be the coffee."""
    day = rf"(?:el {_WEATHER}|el dia)"
    return (
        rf"(?:que tan|cuan) (?:{adjectives}) {_IS}(?: {day})?|{day} {_IS} {_MUCH}(?:{adjectives})"
        rf"|{_IS} {_MUCH}(?:un dia (?:{adjectives})|(?:{adjectives})(?: {day}|(?= a?fuera)))"
        rf"|(?:estara|va a estar) {_MUCH}(?:{adjectives})"
    )


_QUESTIONS: dict[About, str] = {
    "general": (
        rf"(?:como|que tal|cual|cuales|que onda(?: con)?)(?: {_IS})? (?:el|la|las) "
        rf"(?:{_WEATHER}|{_REPORT}|{_DEGREES})(?: actual)?"
        rf"|(?:que|cual|que tal) (?:{_WEATHER}|{_REPORT}|{_DEGREES}) (?:{_MAKES}|{_THERE})|como {_IS} a?fuera"
        rf"|cuanto {_MAKES} (?:de temperatura|a?fuera)"
        rf"|(?:(?:el|la|las|un) )?(?:clima|{_REPORT}|{_DEGREES})(?: actual)?|el tiempo(?: actual| que {_MAKES})?"
        rf"|que dice (?:el|la) {_REPORT}|(?:cuantos grados|cuanta humedad) (?:{_MAKES}|{_THERE}|hacen|haran)"
        rf"|a (?:cuantos grados|que temperatura) (?:estamos|estaremos|vamos a estar)|el {_WEATHER} como {_IS}"
        rf"|(?:cual|cuanto|de cuanto) {_IS} la (?:maxima|minima)|que dia (?:hace|hara|va a hacer)"
        rf"|{_MAKES} (?:buen|mal|bueno|malo|lindo)(?: {_WEATHER}| dia)?|{_THERE} (?:buen|mal) {_WEATHER}"
        rf"|{_IS} (?:lindo|feo|bueno|bonito|agradable|malo) (?:el {_WEATHER}|a?fuera)|{_THERE} {_MUCH}humedad"
        rf"|(?:subira|bajara|va a (?:subir|bajar)) la temperatura|(?:cambiara|mejorara|va a mejorar) el {_WEATHER}"
        rf"|(?:como|que) se siente (?:alla )?a?fuera|{_IS} (?:un )?buen dia para (?:(?:ir a )?la playa|(?:ir a )?nadar"
        r"|un asado|un picnic)"
    ),
    "rain": (
        _falls(
            "llueve|llovera|llueva|llovizna|(?:esta|estara|sigue|seguira) (?:lloviendo|lloviznando|chispeando)",
            "llover|lloviznar|chispear|garuar|(?:estar )?lloviendo",
            "lluvias?|precipitacion(?:es)?|chubascos?|lloviznas?|aguaceros?",
        )
        + rf"|(?:se (?:larga|largara|pone|pondra|suelta)|{_WILL}(?:largar|poner|soltar)) a llover"
        rf"|{_NEED} (?:paraguas|impermeable|chubasquero|sombrilla|botas de (?:lluvia|agua))"
        rf"|{_IS} (?:un dia )?lluvioso|(?:a que hora|cuando) (?:para|deja|parara|dejara|empieza|empezara"
        r"|va a (?:parar|dejar|empezar)) (?:de|a) llover"
    ),
    "snow": _falls("nieva|nevara|nieve|(?:esta|estara|sigue) nevando", "nevar", "nieve|nevadas?"),
    "storm": _falls("graniza|granizara", "granizar", "tormentas?(?: electricas?)?|granizo|truenos"),
    "cold": (
        rf"{_MAKES} {_MUCH}(?:frio|friito|friecito|fresco|fresquito|fresquete)"
        rf"|{_feels('frio|fresco|helado')}|(?:cuanto|que tanto) frio {_MAKES}"
        rf"|{_WILL}(?:helar|refrescar)|helara|{_THERE} heladas?|me abrigo"
        rf"|{_NEED} (?:abrigo|campera|chaqueta|chamarra|parka|sueter|jersey|bufanda|poleron|abrigarme)"
    ),
    "heat": rf"{_MAKES} {_MUCH}calor(?:cito|azo|on)?|{_feels('caluroso|calido|caliente')}"
    rf"|(?:cuanto|que tanto) calor {_MAKES}",
    "sun": (
        rf"(?:{_MAKES}|{_THERE}) {_MUCH}(?:sol|solcito|solecito|nubes)|{_IS} {_MUCH}(?:soleado|nublado|despejado)"
        rf"|{_feels('soleado|nublado|despejado')}|(?:saldra|va a salir) el sol|como (?:esta|estara) el cielo"
        rf"|{_NEED} (?:gafas|lentes|anteojos) de sol"
    ),
    "wind": (
        rf"(?:{_MAKES}|{_THERE}|corre) {_MUCH}(?:viento|aire)|{_IS} {_MUCH}ventoso|cuanto viento (?:{_MAKES}|{_THERE})"
        r"|(?:cual es )?(?:la )?velocidad del viento|como (?:esta|estara) el viento"
    ),
    "fog": rf"{_THERE} {_MUCH}(?:niebla|neblina)",
    "daylight": (
        r"(?:a que hora|cuando) (?:amanece(?:ra)?|anochece(?:ra)?|atardece|oscurece"
        rf"|(?:sale|saldra|se pone|se pondra) el sol|{_IS} (?:el amanecer|el atardecer|la (?:puesta|salida) del? sol))"
    ),
    "uv": (
        rf"(?:(?:cual|como) {_IS} )?(?:el |la )?(?:indice|radiacion) (?:uv|ultravioleta)"
        rf"|{_NEED} (?:(?:protector|crema|bloqueador) solar|bloqueador)"
    ),
}
_CLUES: dict[About, str] = {
    "general": r"clima|tiempo|pronost|previs|predic|meteo|temperatura|termica|humed|grados|maxima|minima|fuera|dia"
    r"|buen|mal|lindo",
    "rain": "llov|lluv|llue|chisp|garu|precip|chubas|aguacero|paraguas|impermeable|sombrilla|botas",
    "snow": "nev|niev",
    "storm": "graniz|tormenta|trueno",
    "cold": "fri[oie]|fres|hela|abrig|campera|chaqueta|chamarra|parka|sueter|jersey|bufanda|poleron",
    "heat": "calor|calur|calid|calient",
    "sun": r"sol\b|sole?cito|soleado|nub|despejado|cielo",
    "wind": r"viento|ventoso|aire\b",
    "fog": "niebla|neblina",
    "daylight": r"amanec|anochec|atardec|oscurec|sol\b",
    "uv": "uv|ultravioleta|solar|bloqueador",
}
"""The patterns are slow to compile, and every message comes by here: one is tried only if its clue is present."""
_NEEDS_A_DETAIL = rf"tiempo|(?:como|que tal) {_IS} el dia|(?:la )?(?:maxima|minima)"
"""Alone, these could be about anything."""
_NEEDS_BOTH = rf"(?:como|que tal) (?:estara|pinta|se viene|{_WILL}estar)|(?:estara|{_WILL}estar) (?:lindo|feo|bonito)"
"""With a time and a capitalised place: "¿cómo va a estar el finde en Mar del Plata?"."""
_HERE = (
    r"(?:,? (?:(?:por |ahi |alla )?(?:aqui|aca|afuera|fuera)|local|cerca de mi|donde estoy|en (?:la calle|el exterior)"
    r"|(?:en|de|para) (?:mi|esta|la|nuestra) (?:ciudad|zona|area|barrio|pueblo|localidad|comuna|ubicacion|localizacion"
    r"|region)"
    r"(?: actual)?))?"
)
_SURELY: dict[About, str] = {
    "rain": r"llov(?:er|era|iendo)|llueve|llueva|lluvias?|lluvios[oa]|chubascos|precipitaciones",
    "snow": r"nev(?:ar|ara|ando|adas?)|nieva|(?<=la )nieve|(?<=de )nieve|(?<=cuanta )nieve|ventisca|aguanieve",
    "storm": r"tormentas?|granizo|granizar",
    "wind": r"vientos?|ventoso",
    "sun": r"soleado|nublado|despejado|nubes|nubosidad|(?<=el )sol|(?<=de )sol",
    "fog": r"niebla|neblina",
    "uv": r"uv",
    "heat": r"calor|caluroso|calido|caliente",
    "cold": r"frio(?= (?:fuera|afuera|o calor))|(?<=hacer )frio|(?<=hace )frio|(?<=hara )frio|(?<=tiempo )frio"
    r"|(?<=tan )frio|(?<=de )frio|(?<=que )frio|(?<=mas )frio|(?<=cuanto )frio|(?<=frente )frio|heladas?|escarcha",
    "general": r"clima|meteorologic[oa]s?|temperaturas?|humedad|humedo|pronosticos?|(?<=el )tiempo(?! que (?!va a)| de "
    r"| para )",
}
"""Words that are about the weather in whatever order they come, if all the others are `_AROUND_THEM`."""
_CLOTHES: dict[About, str] = {
    "snow": r"(?:botas|raquetas|ropa|cadenas) (?:de|para la) nieves?",
    "rain": r"paraguas|impermeable|chubasquero|poncho|piloto|botas(?: de (?:lluvia|agua))?|ropa (?:de|para la) lluvia",
    "cold": r"abrigos?|chaqueta|campera|chamarra|sueter|jersey|sudadera|bufanda|guantes|gorro|abrigad[oa]|manga larga"
    r"|ropa (?:de abrigo|abrigada|caliente|de invierno)",
    "heat": r"sandalias|chanclas|ojotas|shorts?|pantalon(?:es)? cortos?|bermudas|manga corta",
    "uv": r"sombrero|gorra|(?:protector|crema|bloqueador) solar|(?:gafas|lentes) de sol",
}
_WEAR = (
    r"(?:(?:yo )?(?:me )?(?:necesito|necesitare|voy a necesitar|debo|deberia|tengo que|tendre que|hay que|hace falta"
    r"|conviene|puedo|podre|estaria bien|esta bien|es necesario)(?: de)?(?P<wear> (?:llevar|usar|poner|traer|empacar"
    r"|coger"
    r"|vestir)(?:me)?| (?:salir|ir) (?:con|sin|en))?|(?:me )?llevo|me pongo) (?:(?:el|la|los|las|una?|mis?) )?"
)
_AROUND_THEM = re.compile(
    r"el|la|los|las|un|una|de|del|en|a|o|y|que|si|se|tan|cual(?:es)?|como|cuant[oa]s?|cuando|es|son|esta|estar|estara"
    r"|este|ser|sera|seran|va|van|vamos|vaya|hay|haya|habra|haber|hace|hara|hacer|tener|tendremos|supone|espera|esperan"
    r"|esperar|podemos|probable|posibilidad|probabilidad|alguna?|much[oa]|dia|caer|caera|caeran|cayendo|llegar|llegue"
    r"|dejar|mal|malo|buen|bueno|agradable|claro|fuertes?|maximas?|minimas?|alta|baja|mas|actual(?:es)?|semanal|frio"
    r"|indice|nivel(?:es)?|velocidad|rafagas?|detalles?|informacion|condiciones|predicci(?:on|ones)|prevision|sobre"
    r"|(?:estimad|previst|pronosticad|esperad)[oa]s?|cambiado|ha|esperando|granizado|cambiara|subira|bajara|ve|siente|centimetros|milimetros|pulgadas"
    r"|rapidos?|ambiente|cielo|media|estadisticas|informe|reporte|actualizacion(?:es)?|para|habido|estamos|seguir|sigue"
    r"|seguira|empezar|empezara|empieza|comenzar|comenzara|parar|parara|durar|durara|dure|hora|bajo|cero|caeran|mejorar"
    r"|mejorara|cambiar|soplara|sopla|posibilidades|probabilidades|riesgo|cantidad|muy|poco|bien|bonito|lindo|feo|local"
    r"|exterior|extendido|diario|grados|sensacion|termica|tipo|clase|tenemos|vendra|viene|vienen|pronto|fuera|afuera|cae|proxima|soplando|direccion|normal|mayor|superar|encima|por|menos|\d\d?|diez|veinte|treinta"
    r"|obtener|debemos|deberia|ver|cualquier|suficiente|frente|llueva|falta|tiempo|todos|dias|esperas|brillar|salir|noche"
)
_ASKS = (
    r"(?:cual(?:es)?|como|cuant[oa]s?|cuando|que (?:tan|es|tipo|clase|frio|calor|temperatura|clima|probabilidad\w*"
    r"|posibilidad\w*|dia|hora|direccion)|(?:a|en) que|para cuando|va|van|habra|hara|sera|estara|se (?:supone|espera)"
    r"|podemos)\b"
)
_HEADING = (
    r"(?:el |la )?(?:lluvia|indice|maxima|minima|condiciones|velocidad|pronostico|prevision|informe|reporte"
    r"|(?:posibilidad|probabilidad)\w*)\b|algun|cualquier|(?:la|las|el) (?:temperaturas?|clima|tiempo|sol) (?:va|\w+ra"
    r"|\w+ran)\b|tormentas? |temperatura|hay |es |esta |hace |ha cambiado |se \w+ra\b"
)
_NOW_OR_SOON = (
    r"\b(?:van?|vamos|habra|estara|seran?|tendremos|caeran?|cayendo|actual(?:es)?|espera|supone|semanal|pronostico"
    r"|prevision|que tan|cuanta (?:lluvia|nieve)|tan|cual es (?:el nivel|el indice|la velocidad)|proxima|soplando"
    r"|que dia"
    r"|a que hora)\b"
)
_SAYS_NOTHING = re.compile(r"(?i)[¿?¡!]|,? en (?:grados )?(?:celsius|cent[ií]grados)\b")
"""A forecast is always in Celsius."""
_PLACE = r"[a-z0-9][a-z0-9 .,'()-]{1,60}"
_NOT_IN_A_NAME = re.compile(
    r"\b(?:y|o|e|que|si|no|por|para|con|sin|a|al|me|te|se|lo|le|mis?|tus?|sus?|nuestr\w+|est[aeo]s?|es[aeo]s?|una?"
    r"|cada|tod[oa]s?"
    r"|como|cuando|donde|porque|hay|es|ayer|anoche|hoy|manana|pasad[oa]|semanas?|mes(?:es)?|anos?|dias?|horas?|minutos?"
    r"|verano|invierno|otono|primavera|navidad|vacaciones|enero|febrero|marzo|abril|junio|agosto|sep?tiembre|octubre"
    r"|noviembre|diciembre|grados|celsius|fahrenheit|centigrados|ingles|general|promedio|marte|casa|oficina|trabajo"
    r"|\d{3,}|tarde|noche|finde|fin d|sem|x|pa|\w+manana|ahora|ahorita|gracias|amig[oa]|hermano|jefe|nieve|lluvia|salir"
    r"|escuela|colegio"
    r"|servidor\w*|server|cpu|gpu|disco|pc|equipo|sistema|raspberry|nas|host|produccion|ventas?|gastos|ingresos|demanda"
    r"|respuesta|ejecucion|carga|espera|actividad|coccion|fusion|ebullicion|color|uso|viaje|vuelo|entrega|partidos?)\b"
    r"|^(?:mayo|julio)$|^(?:el|la) .* en "
)
_LOOKS_COMMON = r"\b(?:(?:punta|ciudad) del este|general (?=\w)|tres de febrero)\b"
"""Parts of real names."""
_WITH_ARTICLE = re.compile(
    r"la (?:plata|serena|paz|habana|rioja|coruna|pampa|matanza|florida|laguna|haya|cdmx|ciudad de \w+)|las (?:vegas"
    r"|palmas|condes)"
    r"|el (?:salvador|calafate|cairo|bolson|chalten|paso|alto|df)|los (?:angeles|cabos|mochis|andes)"
)
_TOWN = matching(
    r"mi ciudad para el (?:clima|tiempo|pronostico) es (?P<place>[a-z ,.]{2,60})",
    r"usa (?!otr|un|es[ae] |grados|celsius|fahr)(?P<place>[a-z ,.]{2,60}) para el (?:clima|pronostico)",
    r"(?:cambia|configura) mi ciudad (?:a|por|como) (?P<place>[a-z ,.]{2,60})",
    r"(?:pon|pone|guarda) (?P<place>[a-z ,.]{2,60}) como mi ciudad",
)


def hear(utterance: Utterance) -> Json | None:
    if len(utterance.text) > 160:
        return None
    text, when = periods.split(_SAYS_NOTHING.sub("", unicodedata.normalize("NFC", utterance.text)))
    if when and periods.resolve(when, utterance.now.date()) is None:
        return None
    if when and utterance.folded.startswith(fold(when)) and is_order(text):
        return None  # "A las 6 dime el clima" may well want it told at six.
    rest = replace(utterance, text=text)
    likely = [(about, _QUESTIONS[about]) for about, clue in _CLUES.items() if re.search(clue, rest.folded)]
    vague = [("", _NEEDS_A_DETAIL)] if re.search("tiempo|dia|maxima|minima", rest.folded) else []
    if when and (heard := rest.match(rf"{_TELL}(?:{_NEEDS_BOTH}) en (?P<place>{_PLACE})")):
        named = heard["place"][0].isupper() and _is_a_place(heard["place"], rest.folded)
        return {**heard, "when": when} if named else None
    for about, question in (*likely, *vague):
        where = rf"(?:,? (?:en|para|(?<!nieve )de|por) (?P<place>{_PLACE}))?"
        heard = rest.match(
            rf"(?:en (?P<first>{_PLACE}?),? )?{_TELL}(?:{question}){_HERE}{where}(?:,? (?:(?:si )?o no|verdad|cierto))?"
        )
        if heard is None or len(heard) > 1:
            continue
        place = (heard.get("place") or heard.get("first", "")).strip(" ,.")
        if (place and not _is_a_place(place, rest.folded)) or not (about or place or when):
            continue
        return {k: v for k, v in {"place": place, "when": when, "about": about != "general" and about}.items() if v}
    if loose := _what_to_wear(rest, when) or _in_any_order(rest, when):
        return loose
    # As typed into a search box: "clima Rosario".
    heard = rest.match(rf"clima (?!(?:del?|en|para) )(?P<place>{_PLACE})")
    if heard and heard["place"][0].isupper() and _is_a_place(heard["place"], rest.folded):
        return {**heard, "when": when} if when else heard
    return None


def _what_to_wear(rest: Utterance, when: str) -> Json | None:
    """ "Necesito guantes" is a shopping list, unless it says when, or that they are to be worn."""
    for about, clothes in _CLOTHES.items() if re.search("|".join(_CLOTHES.values()), rest.folded) else ():
        heard = rest.match(
            rf"{_TELL}{_WEAR}(?:{clothes})(?: (?:liger|grues|pesad)[oa]| de (?:invierno|lana))?(?: conmigo| (?:para"
            r"|al) salir| cuando salga)?"
            rf"{_HERE}(?: (?:en|para|a) (?P<place>{_PLACE}))?"
        )
        if heard is not None and (when or "wear" in heard):
            return _asked(about, heard.get("place", ""), when, rest)
    return None


def _in_any_order(rest: Utterance, when: str) -> Json | None:
    heard = rest.match(
        rf"(?P<tell>{_TELL})(?P<words>.+?){_HERE}(?:,? en (?!el pronostico)(?P<place>{_PLACE}))?(?:,? (?:si )?o no)?"
    )
    words, place = (fold(heard["words"]), heard.get("place", "")) if heard else ("", "")
    about = next((about for about, sure in _SURELY.items() if re.search(rf"\b(?:{sure})\b", words)), None)
    others = re.sub(rf"\b(?:{'|'.join(_SURELY.values())})\b", "", words).split()
    if not (heard and about and all(map(_AROUND_THEM.fullmatch, others))):
        return None
    # With nothing to say when or where, it could be a matter of physics: "qué es la humedad".
    is_placed = when or place or not rest.folded.endswith(words) or re.search(_NOW_OR_SOON, words)
    asks = "tell" in heard or re.match(_ASKS, words) or ((when or place) and re.match(_HEADING, words))
    return _asked(about, place, when, rest) if asks and is_placed else None


def _asked(about: About, place: str, when: str, rest: Utterance) -> Json | None:
    place = place.strip(" ,.")
    if place and not _is_a_place(place, rest.folded):
        return None
    said = {"place": place, "when": when, "about": about != "general" and about}
    return {name: value for name, value in said.items() if value}


def hear_town(utterance: Utterance) -> Json | None:
    said = _TOWN(utterance)
    return said if isinstance(said, dict) and _is_a_place(said["place"], "") else None


def _is_a_place(name: str, question: str) -> bool:
    folded, capitalised = fold(name), name != name.lower()
    if (
        _NOT_IN_A_NAME.search(re.sub(_LOOKS_COMMON, "", folded))
        or len(folded.split()) > 6
        or re.search(r"\w\.\w{2,4}$", folded)
    ):
        return False
    # In "Temuco amigo", the name has ended where the capitals do.
    if re.search(r"[A-ZÁÉÍÓÚÑ]\w+,? [a-záéíóúñ]+$", name) and not (
        country_named(name.split()[-1]) or "capital" in folded
    ):
        return False
    if any(map(leftovers.is_nearly_a_day, folded.split()[1:])):
        return False
    # "El tiempo de cocción", "la temperatura de color" and "un frío de perros" are not towns.
    if re.search(
        r"(?:tiempo|temperatura|humedad|pronostico|prevision|maxima|minima|frio|calor|sol|viento|llueve|llover)"
        rf" (?:de|para|por) {re.escape(folded)}",
        question,
    ):
        return capitalised or bool(
            zone_named(name) or re.search(rf"del tiempo (?:de|para) {re.escape(folded)}", question)
        )
    return capitalised or not re.match(r"(?:el|la|los|las) ", folded) or bool(_WITH_ARTICLE.match(folded))
