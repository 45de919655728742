"""The `houdi` command's entry point. Whatever goes wrong ends here, as a message in Spanish."""

import atexit
import gc
import io
import os
import sys
import threading
from typing import Any, cast

from houdi_cli.translation import speak_spanish

_INTERRUPTED = 130


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # Arguments and file names with an accent would be garbled. Python does the same for the C locale by default.
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Imports build objects that all stay. The collector would walk them again and again, and once more at the end.
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
    sys.modules.setdefault("httpx._main", cast(Any, None))  # Its own command line, which would load rich.
    threading.excepthook = _thread_failed
    speak_spanish()
    try:
        from houdi_cli.group import houdi

        houdi(prog_name="houdi")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        expected = _expected(error)
        print(expected or _unexpected(error), file=sys.stderr)
        sys.exit(2 if expected else 1)


def _thread_failed(failure: threading.ExceptHookArgs) -> None:
    if isinstance(failure.exc_value, Exception):
        print(_expected(failure.exc_value) or _unexpected(failure.exc_value), file=sys.stderr)


def _expected(error: Exception) -> str | None:
    from houdi_cli.errors import Problem
    from houdi_common.causes import cause_of
    from houdi_common.ports import Unavailable
    from houdi_common.records import NewerFormat
    from houdi_common.settings import BadSetting

    if isinstance(error, Problem | BadSetting):
        return str(error)
    if isinstance(error, NewerFormat):
        return f"Estos datos son de una versión más nueva de Houdi; actualízalo. No toqué nada ({error})."
    if isinstance(error, Unavailable):
        return f"No pude acceder a los datos de Houdi: {error}"
    if isinstance(error, OSError):
        return f"No pude usar {error.filename or 'el sistema'}: {cause_of(error)}."
    if isinstance(error, ModuleNotFoundError):
        return f"A esta instalación le falta el módulo {error.name}. Reinstala Houdi con sus dependencias."
    return None


def _unexpected(error: Exception) -> str:
    import traceback

    from houdi_common.causes import fault

    if os.environ.get("HOUDI_LOG_LEVEL", "").upper() == "DEBUG":
        return "".join(traceback.format_exception(error))
    return (
        f"Houdi falló por un error interno ({fault(error)}). Revisa la instalación con «houdi doctor». "
        "Para ver el detalle, repite el comando con HOUDI_LOG_LEVEL=DEBUG delante."
    )
