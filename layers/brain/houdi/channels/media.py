"""Fetching what came attached to a message: into Blobs, or through transcription into text."""

import mimetypes
import re
import time
from datetime import datetime

from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.base.services import Services
from houdi.base.settings import FileSettings
from houdi.chats.arrival import Attachment
from houdi.chats.channel import Channel, SendError, SendRefused
from houdi.chats.settings import ChannelSettings
from houdi.models import gateway
from houdi.models.pictures import for_a_model
from houdi_common.images import format_of
from houdi_common.ports import TooLarge
from houdi_common.records import Record
from houdi_common.text import fold, shorten, size_in_words

_PAUSES = (0.3, 1.0, None)
_LONGEST_PAUSE = 5
_SUFFIXES = {
    "image/heif": ".heic",
    "image/webp": ".webp",
    "audio/ogg": ".ogg",
    "audio/mpeg": ".mp3",
    "audio/mp4": ".m4a",
    "audio/x-m4a": ".m4a",
    "audio/webm": ".webm",
    "audio/wav": ".wav",
}
_IMAGINED = re.compile(
    r"(?:subtitul(?:os|ado|acion)(?: \w+){0,3} (?:por|de)(?: \w+){1,7}|subtitles by(?: \w+){1,6}|"
    r"(?:www )?\w+ (?:org|com)|"
    r"(?:muchas )?gracias por (?:ver|mirar)(?: (?:el|este) video)?|thanks? (?:you )?for watching|"
    r"(?:y )?(?:no olvides? )?suscrib(?:ete|irte|anse)(?: al canal)?|musica|aplausos|silencio| )*"
)
"""What speech models write for silence and noise, having learned from subtitles."""


class Fetched(Record):
    blob: str
    name: str
    image_type: str = ""
    """Set if a model can look at it."""
    image_blob: str = ""
    """What the model looks at, if it is not the original."""
    quoted: bool = False


def fetch(services: Services, channel: Channel, attachment: Attachment, blob: str, moment: datetime) -> Fetched:
    """Raises `Refusal`."""
    data = _download(services, channel, attachment)
    # A phone's photo sent as a file often comes with no media type.
    is_picture = attachment.kind == "image" or attachment.name.lower().endswith((".heic", ".heif"))
    vouched = "" if attachment.name else attachment.media_type or "image/jpeg"  # The service encodes its own photos.
    picture, image_type = (for_a_model(data) or (data, vouched)) if is_picture else (data, "")
    if image_blob := "" if picture is data else f"{blob}.jpg":
        services.blobs.put(image_blob, picture)
    stem = "foto" if attachment.kind == "image" else "archivo"
    original_type = f"image/{kind.lower()}" if (kind := format_of(data)) else image_type or attachment.media_type
    name = attachment.name or f"{stem}-{moment:%Y%m%d-%H%M%S}{_suffix(original_type)}"
    services.blobs.put(blob, data)
    return Fetched(blob=blob, name=name, image_type=image_type, image_blob=image_blob, quoted=attachment.quoted)


def transcribe(services: Services, channel: Channel, attachment: Attachment) -> str:
    """Raises `Refusal`."""
    name = attachment.name or "audio" + (_suffix(attachment.media_type) or ".ogg")
    text = gateway.transcribe(services, _download(services, channel, attachment), name).strip()
    words = " ".join(re.findall(r"\w+", fold(text)))
    if len(words) < 100 and _IMAGINED.fullmatch(words):
        raise Refusal("No entendí nada en ese audio. ¿Puedes repetirlo, o escribirlo?")
    return text


def _suffix(media_type: str) -> str:
    bare = media_type.partition(";")[0].strip()
    return _SUFFIXES.get(bare) or mimetypes.guess_extension(bare) or ""


def _download(services: Services, channel: Channel, attachment: Attachment) -> bytes:
    settings = services.settings(ChannelSettings)
    what, limit = {
        "image": ("la imagen", settings.houdi_image_max_file_bytes),
        "voice": ("el audio", settings.openai_audio_max_file_bytes),
        "file": ("el archivo", services.settings(FileSettings).houdi_file_max_file_bytes),
    }[attachment.kind]
    what += f" {code(shorten(attachment.name, 100))}" if attachment.name else ""
    too_large = Refusal(f"No recibí {what}: es demasiado grande. El límite es de {size_in_words(limit)}.")
    if attachment.size > limit:
        raise too_large
    pauses = iter(_PAUSES)
    while True:
        try:
            return channel.download(attachment, limit)
        except TooLarge:
            raise too_large from None
        except SendError as error:
            if isinstance(error, SendRefused):
                raise Refusal(f"No pude descargar {what}: {plain(str(error))}.") from None
            if (pause := next(pauses)) is None:
                raise Refusal(f"No pude descargar {what}: el servicio no responde. Vuelve a intentarlo.") from None
            time.sleep(min(getattr(error, "retry_after", None) or pause, _LONGEST_PAUSE))
