"""Settings of the chat channels. Who may use them is in `houdi.roster.people`."""

from pydantic import Field

from houdi_common.settings import Address, Section, Token

TELEGRAM_UPDATES = ("message", "edited_message", "callback_query")
"""The kinds of update to ask Telegram for."""


class TelegramSettings(Section):
    """Telegram"""

    telegram_bot_token: Token | None = Field(None, description="Token del bot, de BotFather.")
    telegram_webhook_secret: Token | None = Field(None, description="Sin él, el webhook rechaza todo.")
    telegram_api_base_url: Address = Field("https://api.telegram.org", description="Dirección de la Bot API.")
    telegram_drafts: bool = Field(True, description="Muestra la respuesta mientras se escribe, en chats privados.")

    @property
    def bot_id(self) -> str:
        return (self.telegram_bot_token or "").partition(":")[0]


class WhatsAppSettings(Section):
    """WhatsApp"""

    whatsapp_access_token: Token | None = Field(None, description="Token permanente de la Cloud API.")
    whatsapp_app_secret: Token | None = Field(None, description="Clave de la app. Sin ella, el webhook rechaza todo.")
    whatsapp_verify_token: str | None = Field(None, description="Texto con que Meta verifica el webhook.")
    whatsapp_phone_number_id: str | None = Field(
        None, pattern=r"^\w+$", description="Id del número que envía. Por defecto, el que recibió el mensaje."
    )
    whatsapp_business_account_id: str | None = Field(
        None, pattern=r"^\w+$", description="Id de la cuenta de WhatsApp Business, para suscribirle la app."
    )
    whatsapp_api_base_url: Address = Field("https://graph.facebook.com", description="Dirección de la Graph API.")
    whatsapp_graph_api_version: str = Field("v22.0", pattern=r"^v\d+\.\d+$", description="Versión de la Graph API.")
    whatsapp_webhook_max_bytes: int = Field(3_200_000, ge=1, description="Tamaño máximo de un aviso de Meta.")
    whatsapp_reply_chunk_max_chars: int = Field(4096, ge=100, le=4096, description="Largo máximo de cada mensaje.")
    whatsapp_template_name: str | None = Field(
        None, description="Plantilla aprobada, con una variable en el cuerpo, para escribir pasadas las 24 horas."
    )
    whatsapp_template_language: str = Field("es", description="Idioma de esa plantilla, como `es` o `es_AR`.")


class SlackSettings(Section):
    """Slack"""

    slack_bot_token: Token | None = Field(None, description="Token del bot (`xoxb-…`).")
    slack_app_token: Token | None = Field(None, description="Token de la app (`xapp-…`), para Socket Mode.")
    slack_signing_secret: Token | None = Field(None, description="Sin él, el webhook rechaza todo.")
    slack_api_base_url: Address = Field("https://slack.com", description="Dirección de la API.")
    slack_require_mention_in_channels: bool = Field(True, description="En canales, responde solo si lo mencionan.")
    slack_reply_chunk_max_chars: int = Field(3500, ge=100, le=39_000, description="Largo máximo de cada mensaje.")
    slack_enable_status_reactions: bool = Field(True, description="Marca cada pedido con ⏳, ✅ o ❌.")
    slack_enable_file_snippet_fallback: bool = Field(True, description="Sube como archivo una respuesta muy larga.")
    slack_snippet_threshold_chars: int = Field(12_000, ge=1, description="Largo a partir del cual lo hace.")
    slack_slash_command: str = Field("houdi", description="Nombre del comando de barra de la app.")
    slack_slash_ephemeral: bool = Field(True, description="Solo quien usó ese comando ve la respuesta.")

    @property
    def methods_url(self) -> str:
        return self.slack_api_base_url.removesuffix("/api") + "/api/"
