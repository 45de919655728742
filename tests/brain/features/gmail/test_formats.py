from email import message_from_bytes, policy

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from houdi.base.errors import Refusal
from houdi.features.gmail.addresses import Addressee, checked, one_line, printable
from houdi.features.gmail.letter import Letter, as_mime
from houdi.features.gmail.mail import Mail, from_base64
from houdi_common.html_text import text_of
from tests.support.gmail import encoded


@given(subject=st.text(max_size=300), name=st.text(max_size=40), body=st.text())
@example("Hola\r\nBcc: ladron@malo.com", "Ana\nBcc: b@x.com", "a")
@example("=?utf-8?q?a=0ABcc:_ladron@malo.com?=", "=?utf-8?q?a=0ABcc:_b@x.com?=", "a")
@example("Reunión del año " * 20, 'Pérez, "Ana" <b@x.com>', "ñ" * 2000)
def test_any_text_arrives_as_written_and_adds_no_header(subject, name, body):
    letter = Letter(
        to=[Addressee(name=one_line(name), email="a@x.com")], subject=one_line(subject), body=printable(body)
    )
    parsed = message_from_bytes(as_mime(letter, blobs=None), policy=policy.default)
    assert set(parsed) == {"Content-Type", "MIME-Version", "Content-Transfer-Encoding", "To", "Subject"}
    assert [address.addr_spec for address in parsed["to"].addresses] == ["a@x.com"]
    assert (parsed["subject"], parsed.get_content().replace("\r\n", "\n")) == (letter.subject, letter.body)


@pytest.mark.parametrize("typed", [" <ana@x.com>", "mailto:ana@X.com", "ana@x.com.", "\u200bana@x.com\u00a0"])
def test_a_pasted_address_is_the_clean_one(typed):
    assert checked(typed) == "ana@x.com"


@pytest.mark.parametrize("typed", ["ana", "a@x", "a b@x.com", "a@x..com", "a@x.com\nb@x.com", "a" * 300 + "@x.com"])
def test_a_bad_address_is_refused(typed):
    with pytest.raises(Refusal, match="no es una dirección"):
        checked(typed)


def part(kind, data, charset="utf-8"):
    headers = [{"name": "content-TYPE", "value": f'{kind}; charset="{charset}"'}]
    return {"mimeType": kind, "headers": headers, "body": {"data": encoded(data)}}


def text(payload):
    return Mail({"id": "1", "payload": payload}).text(lambda body: from_base64(body.get("data", "")))


@pytest.mark.parametrize(
    ("actual", "declared"),
    [("utf-8", "iso-8859-1"), ("cp1252", "iso-8859-1"), ("utf-16", "utf-16"), ("utf-8-sig", "x"), ("cp1252", "x")],
)
def test_accents_survive_whatever_the_declared_charset(actual, declared):
    assert text(part("text/plain", "Año\r\n“5 €”".encode(actual), declared)) == "Año\n“5 €”"


def test_a_blank_plain_alternative_gives_way_to_the_html():
    parts = [part("text/plain", b" \r\n"), part("text/html", b"<b>Hola</b>")]
    assert text({"mimeType": "multipart/alternative", "parts": parts}) == "Hola"


@pytest.mark.parametrize(
    ("plain", "html", "shown"),
    [
        ("Tu programa de correo no muestra HTML.", "<p>El total es de $ 12.400</p>", "El total es de $ 12.400"),
        ("View this online. " * 40, "<p>Tu servidor se suspende mañana</p>", "Tu servidor se suspende mañana"),
        (
            "Tu factura de marzo está lista.",
            "Tu factura de marzo está lista. $ 90",
            "Tu factura de marzo está lista. $ 90",
        ),
        ("Precio: 900 700", "Precio: <s>900</s> 700", "Precio: [tachado: 900] 700"),
        ("Hola, *Ana*:\n> nos vemos", "<p>Hola, <b>Ana</b>:<blockquote>nos vemos", "Hola, *Ana*:\n> nos vemos"),
        ("Oferta de otoño", "<img src=oferta.png>", "Oferta de otoño"),
    ],
)
def test_the_plain_alternative_is_read_only_if_it_says_what_the_html_does(plain, html, shown):
    parts = [part("text/plain", plain.encode()), part("text/html", html.encode())]
    assert text({"mimeType": "multipart/alternative", "parts": parts}) == shown


def test_a_table_of_amounts_in_a_mail_keeps_its_columns():
    rows = "<tr><th>Concepto<th>Débito<th>Crédito<tr><td>Sueldo<br>de marzo<td><td>900"
    assert text_of(f"<table><tr><td><table>{rows}</table></table>").splitlines() == [
        "Concepto | Débito | Crédito",
        "Sueldo de marzo | | 900",
    ]


def test_encoded_headers_are_decoded():
    headers = {
        "SUBJECT": "Re: =?ISO-8859-1?Q?Reuni=F3n?= =?utf-8?b?IGHDsW8=?=",
        "From": "=?utf-8?q?P=C3=A9rez=2C_A?= <a@x.cl>",
    }
    mail = Mail({"payload": {"headers": [{"name": name, "value": value} for name, value in headers.items()]}})
    assert (mail.subject, mail.named("from")) == ("Re: Reunión año", "Pérez, A <a@x.cl>")


def test_html_keeps_its_words_rows_and_links_and_drops_what_is_unseen():
    html = (
        "<head><title>t</title><style>p{}</style></head><![if x]><![ raro]>"
        "<div style='display: none'><div>a</div>b</div>"
        "<p>Hola,\n <b>Ana</b>&nbsp;&amp; Luis<br>Total:</p><table><tr><td>Luz</td><td>$5</td></tr></table>"
        "<ul><li><a href='https://x.cl/p'>Pagar</a></ul><script>x()</script>"
    )
    assert text_of(html) == "Hola, Ana & Luis\nTotal:\n\nLuz $5\n\n• Pagar (https://x.cl/p)"


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>avance<p>Hola",
        "<p hidden>avance<div>Hola</div>",
        "<div><span style='display:none'>avance</div>Hola",
        "<table><tr><td hidden><p>avance<td>Hola</table>",
        "<table><tr hidden><td><table><tr><td>avance<tr><td>avance</table><tr><td>Hola</table>",
        "<div hidden></b><p>avance<p>avance</div>Hola",
    ],
)
def test_a_hidden_element_that_is_never_closed_does_not_hide_the_message(html):
    assert text_of(html) == "Hola"
