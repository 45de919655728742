"""The Lambda entry points: `handler` in `webhook`, `brain` and `clock`. Importing them needs no settings."""

import gc
import os
import sys
from typing import Any, cast

if "AWS_LAMBDA_RUNTIME_API" in os.environ:
    # A cold start builds objects that all stay, and the collector would walk them again and again.
    gc.set_threshold(500_000, 10, 10)
    # pydantic would read every installed package's metadata, looking for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # httpx loads its own command line, with click and rich, wherever those are installed.
    sys.modules.setdefault("httpx._main", cast(Any, None))
