import bz2
import gzip
import io
import lzma
import sys
import tarfile
from email.message import EmailMessage
from importlib import import_module

import pytest

from houdi_common.limits import documents as limits
from houdi_runner.documents.extract import extract
from tests.support.documents import pdf, texts, zipped

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
LOG = "Mar  2 10:00:01 falló la conexión\nMar  2 10:00:02 reintento"


def mail(subject, body):
    message = EmailMessage()
    message["From"], message["Subject"] = "Inés Soto <ines@example.com>", subject
    message.set_content(body, cte="base64")
    return message


def sections(data, name="correo.eml"):
    return {section["name"]: section["text"] for section in extract(data, name)["sections"]}


def test_a_saved_mail_gives_its_headers_its_body_and_each_attachment():
    message, inner = mail("Renovación", "Vence el 9 de abril."), mail("Aviso", "Tu programa no muestra HTML.")
    inner.add_alternative("<p>El total es de $ 12.400</p>", subtype="html")
    message.add_attachment("concepto;importe\nrenovación;18,50", "csv", "cp1252", filename="cotización.csv")
    message.add_attachment(pdf("Uno", "Dos"), "application", "octet-stream", filename="factura.pdf")
    message.add_attachment(b"%PDF-1.4 roto", "application", "pdf", filename="roto.pdf")
    message.add_attachment(inner, filename="aviso.eml")

    read = sections(message.as_bytes(), "sin extensión")

    assert read.pop("mensaje").startswith("De: Inés Soto <ines@example.com>\nAsunto: Renovación\nAdjuntos: cotización")
    assert "dañado" in read.pop("adjunto roto.pdf")
    assert read.pop("adjunto aviso.eml, mensaje").endswith("Asunto: Aviso\n\nEl total es de $ 12.400")
    assert read == {
        "adjunto cotización.csv": "concepto;importe\nrenovación;18,50",
        "adjunto factura.pdf, página 1": "Uno",
        "adjunto factura.pdf, página 2": "Dos",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_mail_with_bare_accents_is_read(encoding):
    source = "Subject: Reunión\r\n del año\r\nContent-Type: text/plain\r\n\r\nMañana a las 9"
    assert sections(source.encode(encoding)) == {"mensaje": "Asunto: Reunión del año\n\nMañana a las 9"}


@pytest.mark.parametrize(
    "compress", [gzip.compress, bz2.compress, lzma.compress, zstd.compress, lambda d: zipped({"a": d})]
)
def test_a_compressed_log_is_read(compress):
    assert texts(compress(LOG.encode()), "syslog.2.gz") == [LOG]


def test_a_space_after_a_header_does_not_leave_the_body_encoded():
    source = mail("Aviso", "Vence mañana.").as_bytes().replace(b"base64", b"base64 ")
    assert sections(source)["mensaje"].endswith("Vence mañana.")


def test_a_compressed_log_that_was_cut_short_gives_what_there_is():
    (text,) = texts(gzip.compress(LOG.encode())[:-12], "app.log.1.gz")
    assert text.startswith("Mar  2 10:00:01 falló") and text.endswith("está incompleto.]")


@pytest.mark.parametrize("holed", ["\0" * 4096 + LOG, LOG.replace("\n", "\0" * 4099), LOG + "\0" * 500])
def test_the_holes_of_a_truncated_log_are_passed_over(holed):
    assert texts(holed.encode(), "app.log") == [LOG]


@pytest.mark.parametrize("name", ["app.log.1", "app.log-20270302", "syslog", "error_log.3.gz"])
def test_of_a_log_that_is_too_long_the_end_is_kept(monkeypatch, name):
    monkeypatch.setattr(limits, "TEXT_BYTES", 2_000)
    document = extract("".join(f'"{n}" "a"\n' for n in range(5_000)).encode(), name)
    lines = document["sections"][0]["text"].splitlines()
    assert f"omití las primeras {5_001 - len(lines)} líneas" in lines[0]
    assert lines[-1] == '"4999" "a"' and not document["cut"]


def test_binaries_archives_and_bombs_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 100_000)
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("a.txt"))
    nested = b"a"
    for _ in range(9):
        nested = gzip.compress(nested)
    refused = {
        b"\0" * 4096 + bytes(range(256)) * 8: "no es un documento",
        archive.getvalue(): "Descomprímelo",
        gzip.compress(b"a" * 200_000): "demasiado grande",
        nested: "unos dentro de otros",
    }
    assert [cause for data, cause in refused.items() if cause not in extract(data, "a.log")["problem"]] == []
