"""The console's settings."""

from pydantic import Field

from houdi_common.settings import Section


class ConsoleSettings(Section):
    """Consola web"""

    houdi_console_enabled: bool = Field(True, description="Con `false`, la consola no responde ni se dan enlaces.")
    houdi_console_session_hours: float = Field(24, gt=0, le=720, description="Cuánto dura una sesión desde que entras.")
