"""Naming an error: the operating system's in Spanish, and a fault of Houdi's own by its place."""

import errno
import traceback
from pathlib import Path

_CAUSES = {
    errno.ENOENT: "no existe",
    errno.EEXIST: "ya existe",
    errno.EACCES: "permiso denegado",
    errno.EPERM: "operación no permitida",
    errno.EISDIR: "es una carpeta",
    errno.ENOTDIR: "parte de la ruta no es una carpeta",
    errno.ENAMETOOLONG: "el nombre es demasiado largo",
    errno.ELOOP: "hay demasiados enlaces en la ruta",
    errno.ENOSPC: "el disco está lleno",
    errno.EDQUOT: "se agotó la cuota de disco",
    errno.EFBIG: "el archivo es demasiado grande",
    errno.EROFS: "el disco es de solo lectura",
    errno.EIO: "el disco dio un error",
    errno.EMFILE: "hay demasiados archivos abiertos",
    errno.ENOMEM: "no queda memoria",
    errno.EADDRINUSE: "el puerto ya está en uso",
    errno.EADDRNOTAVAIL: "esa dirección no es de este equipo",
}


def cause_of(error: OSError) -> str:
    """A rare one keeps the system's own words."""
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)


def fault(error: BaseException) -> str:
    """Where and of what kind. An exception's own text is left out, since it often quotes its input."""
    frames = traceback.extract_tb(error.__traceback__)[-5:]
    return f"{type(error).__name__} at " + " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
