"""What every server of a host is started with, and what is kept from it."""

from typing import TYPE_CHECKING

from houdi_common.settings import Settings
from houdi_common.text import well_formed
from houdi_runner.config import RunnerSettings, workspace_of
from houdi_runner.plugins import config

if TYPE_CHECKING:
    from mcp.client.oauth import AuthorizationHandler


class Surroundings:
    def __init__(self, settings: Settings, sign_in: "AuthorizationHandler | None" = None) -> None:
        runner = settings(RunnerSettings)
        self.settings, self.variables = settings, settings.variables
        self.sign_in = sign_in
        """Only a terminal has one."""
        self.workspace, self.state = workspace_of(settings), config.state_folder(settings)
        self.start_seconds = runner.houdi_mcp_start_seconds
        self.call_seconds = runner.houdi_mcp_call_seconds
        self.idle_seconds = runner.houdi_mcp_idle_seconds
        self.secrets: set[str] = set()
        """Of all servers, since one may have come by another's."""

    def prefix(self) -> list[str]:
        return []

    def mask(self, text: str) -> str:
        for secret in sorted(self.secrets.copy(), key=len, reverse=True):
            text = text.replace(secret, "[secreto]")
        return self.settings.mask(well_formed(text))
