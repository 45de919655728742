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
from houdi_common.ports import TooLarge
from houdi_common.records import Record
from houdi_common.text import fold, shorten, size_in_words

_PAUSES = (0.3, 1.0, None)
_LONGEST_PAUSE = 5
_IMAGES = {
    rb"\xff\xd8\xff": "image/jpeg",
    rb"\x89PNG": "image/png",
    rb"GIF8": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}
_SUFFIXES = {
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
    quoted: bool = False


def fetch(services: Services, channel: Channel, attachment: Attachment, blob: str, moment: datetime) -> Fetched:
    """Raises `Refusal`."""
    data = _download(services, channel, attachment)
    seen = next((kind for magic, kind in _IMAGES.items() if re.match(magic, data)), "")
    vouched = "" if attachment.name else attachment.media_type or "image/jpeg"  # The service encodes its own photos.
    image_type = (seen or vouched) if attachment.kind == "image" else ""
    stem = "foto" if attachment.kind == "image" else "archivo"
    name = attachment.name or f"{stem}-{moment:%Y%m%d-%H%M%S}{_suffix(image_type or attachment.media_type)}"
    services.blobs.put(blob, data)
    return Fetched(blob=blob, name=name, image_type=image_type, quoted=attachment.quoted)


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
