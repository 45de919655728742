"""Sums, counts and filters over a CSV or a spreadsheet, worked out by the runner and never by the model."""

from typing import Literal

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.markdown import block, code, plain
from houdi.chats.risk import Risk
from houdi.features.documents import material
from houdi.features.documents.naming import PATH_CHARS, argument, meant, unquoted, which
from houdi.features.documents.phrases import FILE
from houdi.features.documents.reading import DocumentSettings
from houdi_common.notation import row
from houdi_common.text import shorten
from houdi_common.work.documents import QueryResult, QueryTable

RULE = "Para sumar, contar, promediar o comparar filas usa query_table, que recorre el archivo entero: no calcules tú."
_MARKS: dict[str, Literal["", ",", "."]] = {"": "", "coma": ",", "punto": "."}


class Query(Arguments):
    path: str = Field("", max_length=PATH_CHARS, description="Ruta en el workspace, o el nombre aproximado.")
    sql: str = Field("", max_length=4_000, description="Un SELECT de SQLite. Vacío: describe las tablas y columnas.")
    decimal: Literal["", "coma", "punto"] = Field("", description="El separador decimal, solo si la persona lo aclara.")


def query(ctx: Context, args: Query) -> Done:
    name, sql = unquoted(args.path, args.sql) if ctx.call.asked_by == "command" else (args.path, args.sql)
    sql = sql.translate(str.maketrans("‘’", "''")) if "'" not in sql else sql  # As a phone's keyboard types them.
    limit = ctx.settings(DocumentSettings).houdi_doc_max_file_bytes
    result = ctx.on_host(QueryTable(name=meant(ctx, name), sql=sql, decimal=_MARKS[args.decimal], max_bytes=limit))
    if result.candidates:
        return which(ctx, name, result, "/queryfile N CONSULTA", sql)
    listing.focus_on(ctx, FILE, result.path)
    return _answer(result, sql) if result.rows else _description(result)


def _answer(result: QueryResult, sql: str) -> Done:
    """The person is told by code what was run and what was assumed, whatever the model then says."""
    header, *rows = result.rows
    is_empty = not any(map(any, rows))
    table = (
        "Ninguna fila cumple la consulta." if is_empty else "".join(row(r) or "\n" for r in (header, *rows)).rstrip()
    )
    notes = [*result.doubts, *[f"Hay más filas; estas son las primeras {len(rows)}."] * result.cut]
    caveats = "".join(f"\n\n{plain(note)}" for note in notes)
    source = f"Resultado sobre todo {result.path}, con punto decimal."
    return Done(
        f"{code(result.path)}\n\n{block(table)}{caveats}",
        for_model=material.quoted("documento", source, "\n".join([table, *notes])),
        receipt=f"Calculé sobre {code(result.path)}: {code(shorten(' '.join(sql.split()), 300))}{caveats}",
        content="outside",
    )


def _description(result: QueryResult) -> Done:
    problem = f"No pude hacer esa consulta: {result.error}." if result.error else ""
    example = code(f"/queryfile {argument(result.path)} SELECT count(*) FROM datos")
    parts = [plain(problem) or code(result.path), block(result.tables), *map(plain, result.doubts)]
    return Done(
        "\n\n".join([*parts, f"Por ejemplo: {example}"]),
        for_model=material.quoted(
            "documento", result.path, "\n".join([problem, result.tables, *result.doubts]).strip()
        ),
        content="outside",
        failed=bool(problem),
    )


QUERY = Action(
    name="documents.query",
    domain="documents",
    summary="Suma, cuenta o filtra las filas de un CSV o una planilla, con SQL",
    arguments=Query,
    risk=Risk.READ,
    run=query,
    slash=["/queryfile <ruta:path> [consulta:sql...] [decimal=coma]"],
    tool="query_table",
    description="Suma, cuenta, agrupa o filtra un CSV o una planilla enteros. Úsala para todo cálculo sobre sus filas. "
    "La primera tabla se llama `datos`. Las fechas son texto ISO: date(fecha), strftime('%Y-%m', fecha). "
    "LIKE y = ignoran mayúsculas y tildes. `_fila` es el número de fila, y `_oculta` es 1 en las ocultas.",
    always_offered=True,
    on_host=True,
    working="Calculando",
)
