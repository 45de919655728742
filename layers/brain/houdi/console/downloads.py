"""Handing a file to the browser, which must save it and never run it."""

import mimetypes
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import RedirectResponse

from houdi.chats.arrival import kind_of
from houdi.chats.events import File
from houdi.console.guards import not_found
from houdi_common.limits import console as limits
from houdi_common.limits.core import FILE_URL_SECONDS
from houdi_common.ports import Blobs, TooLarge


def response(blobs: Blobs, file: File) -> Response:
    try:
        data = blobs.get(file.blob, limit=limits.TRANSFER_BYTES)
    except TooLarge:
        if signed := blobs.url(file.blob, seconds=FILE_URL_SECONDS):
            return RedirectResponse(signed, 303)
        data = blobs.get(file.blob)
    if data is None:
        raise not_found("Ese archivo ya venció. Pídelo de nuevo en el chat.")
    guessed = mimetypes.guess_type(file.name)[0] or ""
    return Response(
        data,
        media_type=guessed if kind_of(guessed) == "image" else "application/octet-stream",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"},
    )
