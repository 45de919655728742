"""What every server of a host is started with, and what is kept from it."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from houdi_common.limits.host import MASK
from houdi_common.settings import Settings
from houdi_common.text import well_formed
from houdi_runner import masking
from houdi_runner.config import RunnerSettings, workspace_of
from houdi_runner.plugins import config

if TYPE_CHECKING:
    from mcp.client.oauth import AuthorizationHandler

_CACHES = (".cache", ".config", ".npm", ".local/share/uv")
"""Where `npx` and `uvx` download to. They could not make these themselves, beside a folder that is hidden."""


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
        """What a server's command is started behind: nothing, where the kernel cannot hide Houdi's own files."""
        from houdi_runner.looks.hidden import houdis_own
        from houdi_runner.sandbox import hiding, landlock

        try:
            if sys.platform != "linux" or not landlock.version():
                return []
        except OSError:
            return []
        hidden, home = houdis_own(self.settings), self.variables.get("HOME")
        if home and any(Path(path).is_relative_to(home) for path in hidden):
            for cache in _CACHES:
                with suppress(OSError):
                    Path(home, cache).mkdir(parents=True, exist_ok=True)
        return hiding.command(hidden, besides=[str(self.workspace)])

    def mask(self, text: str) -> str:
        """For errors: the servers' own keys, and whatever looks like anyone's."""
        return masking.mask(self.mask_own(text))

    def mask_own(self, text: str) -> str:
        """For results, where what only looks like a key may be needed for the next call, as a page's token is."""
        text = well_formed(text)
        for secret in sorted(self.secrets.copy(), key=len, reverse=True):
            text = text.replace(secret, MASK).replace(json.dumps(secret)[1:-1], MASK)
        return self.settings.mask(text)
