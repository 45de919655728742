"""The Gmail account's settings."""

from pydantic import Field

from houdi_common.limits import gmail as limits
from houdi_common.settings import Address, Section, Token


class GmailSettings(Section):
    """Gmail"""

    enable_gmail_account: bool = Field(False, description="Activa Gmail. `houdi gmail login` lo hace por ti.")
    gmail_client_id: Token | None = Field(None, description="Id del cliente OAuth, de tipo «App de escritorio».")
    gmail_client_secret: Token | None = Field(None, description="Secreto de ese cliente.")
    gmail_refresh_token: Token | None = Field(None, description="Permiso de la cuenta; lo obtiene `houdi gmail login`.")
    gmail_account_email: str | None = Field(None, description="Dirección de la cuenta. Solo informativa.")
    gmail_sender_name: str | None = Field(
        None, max_length=100, description="Nombre que ven los destinatarios. Por defecto, el de «Enviar como» en Gmail."
    )
    gmail_max_results: int = Field(10, ge=1, description=f"Correos por lista, hasta {limits.LISTED_MAILS}.")
    gmail_api_base_url: Address = Field("https://gmail.googleapis.com", description="Esquema y host de la API.")
    google_oauth_base_url: Address | None = Field(
        None, description="Esquema y host que reemplazan a los de Google para `/token` y `/o/oauth2/v2/auth`."
    )

    @property
    def token_url(self) -> str:
        return f"{self.google_oauth_base_url or 'https://oauth2.googleapis.com'}/token"

    @property
    def consent_url(self) -> str:
        return f"{self.google_oauth_base_url or 'https://accounts.google.com'}/o/oauth2/v2/auth"

    @property
    def missing(self) -> list[str]:
        names = ("gmail_client_id", "gmail_client_secret", "gmail_refresh_token")
        return [name.upper() for name in names if not getattr(self, name)]
