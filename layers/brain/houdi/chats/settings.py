"""Settings that hold in every channel."""

from pydantic import Field

from houdi_common.settings import Section


class ChannelSettings(Section):
    """Canales"""

    houdi_progress_notices: bool = Field(False, description="Avisa con mensajes qué está haciendo, salvo en WhatsApp.")
    houdi_image_max_file_bytes: int = Field(20_000_000, ge=1, description="Tamaño máximo de una imagen recibida.")
    openai_audio_max_file_bytes: int = Field(20_000_000, ge=1, le=25_000_000, description="Tamaño máximo de un audio.")
