"""Patterns, for folded text, with which people ask for a page, a document or a memory file to be read."""

SUM_UP = (
    r"(?:resume|resumi|resumir|resumime|resumeme|resumirme|analiza|analizar|analizame|explicame|(?:haz|hazme|hace"
    r"|haceme|dame) un resumen(?: corto| breve| cortito)? del?)(?: brevemente| rapido| un poco)?"
)
SUM_IT_UP = r"(?:resum[ei](?:me)?l[oa]|analiza(?:me)?l[oa]|explicamel[oa]|(?:haz|hazme|hace|haceme|dame) un resumen)"
MANNER = (
    r"(?: en (?:\d+|un|una|dos|tres|cinco|pocas) (?:puntos|lineas?|palabras|parrafos?|frases?)| brevemente| cortito"
    r"| en espanol)?"
)
ABOUT = rf"(?:{SUM_UP}|(?:(?:explicame|contame|cuentame) )?de que (?:se )?(?:trata|habla|va))"
AND_TELL_ME = r",? y (?:decime|dime|contame|cuentame|explicame|fijate|checa) (?!.*\by\b)(?P<inquiry>[^,;\n]{3,200})"
MEMORY_FILE = r"(?:agents|soul|user|heartbeat|memory|continuity)\.md"
"""Any of the memory's files, in folded text."""
