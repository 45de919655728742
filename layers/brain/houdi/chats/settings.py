"""Settings that hold in every channel."""

from pydantic import Field

from houdi_common.settings import Section


class ChannelSettings(Section):
    """Canales"""

    houdi_progress_notices: bool = Field(False, description="Avisa con mensajes qué está haciendo, salvo en WhatsApp.")
    houdi_image_max_file_bytes: int = Field(20_000_000, ge=1, description="Tamaño máximo de una imagen recibida.")
    openai_audio_max_file_bytes: int = Field(20_000_000, ge=1, le=25_000_000, description="Tamaño máximo de un audio.")
    houdi_gather_seconds: float = Field(
        1, ge=0, le=10, description="Espera por un reenvío tras su comentario; el doble, tras un reenvío o un trozo."
    )
