import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from houdi import app
from houdi.base.markdown import plain
from houdi.channels.whatsapp.client import written
from houdi.chats import markup
from houdi.chats.channel import channel_named
from houdi.chats.events import Button, Reply
from houdi_cli import rendering
from houdi_common.ports import Ports
from houdi_common.settings import Settings
from tests.support import slack, telegram, whatsapp

SERVICES = app.build(Settings({}), Ports(None, None, None))
CHANNELS = ("telegram", "whatsapp", "slack")
WORD = "§"
PIECES = [
    *[WORD] * 12,
    *[" "] * 6,
    *(
        "\n",
        "\n\n",
        "*",
        "**",
        "_",
        "~~",
        "` ",
        "\n```\n",
        "\n```py\n",
        "\n> ",
        "\n- ",
        "\n  - ",
        "\n7. ",
        "\n# ",
        "\\",
    ),
    *("<", ">", "&", "&amp;", "<b>", "<!channel>", "[", "](https://a.cl/?x=1&y=2)", "](x y)", "![", "|", "😀", "ñ"),
    *("\n|a|b|\n|-|-|\n|", "\n---\n", "\n    ", "<https://b.cl>", "\n[a]: ", ">" * 30, "\x00", "\r\n"),
    *("relleno " * 300, "😀" * 2100, "<&>" * 1500, "z" * 4200, "**a** `b` " * 300),
]


def rendered(channel, text, buttons=()):
    return channel_named(SERVICES, channel).render(markup.parse(text), Reply(text=text, buttons=list(buttons)))


def seen(channel, message):
    """Through the fake's own checks."""
    if channel == "telegram":
        telegram.visible_text(message["plain"], None)
        return telegram.visible_text(message["text"])
    return (whatsapp if channel == "whatsapp" else slack).read(message)[0]


@pytest.mark.parametrize("channel", CHANNELS)
@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.booleans())
def test_any_markdown_becomes_chunks_that_the_channel_accepts_and_no_word_is_lost(channel, pieces, has_buttons):
    text = "inicio " + "".join(f"w{place}w" if piece == WORD else piece for place, piece in enumerate(pieces))
    messages = rendered(channel, text, [Button(label="Sí", command="/ok")] * has_buttons)

    shown = "".join(seen(channel, message) for message in messages)

    letters = re.sub(r"[\W_]", "", shown)
    assert re.findall(r"w\d+w", letters) == re.findall(r"w\d+w", text)
    assert [shown.count(unit) for unit in "😀z"] == [text.count(unit) for unit in "😀z"]


@pytest.mark.parametrize("channel", CHANNELS)
@settings(max_examples=100)
@given(st.text("ab1 *_~`<>&[]()#|\\-.!@ñ😀", min_size=1, max_size=30).map(str.strip).filter(bool))
def test_escaped_text_is_shown_as_it_was_typed(channel, text):
    (message,) = rendered(channel, plain(text))
    assert seen(channel, message).replace("\u200b", "") == text


@pytest.mark.parametrize(
    ("source", "in_telegram", "in_whatsapp", "in_slack"),
    [
        ("**a** _b_ ~~c~~", "<b>a</b> <i>b</i> <s>c</s>", "*a* _b_ ~c~", "*a* _b_ ~c~"),
        (
            "Ana <ana@b.cl>",
            'Ana &lt;<a href="mailto:ana@b.cl">ana@b.cl</a>&gt;',
            "Ana <ana@b.cl>",
            "Ana &lt;<mailto:ana@b.cl|ana@b.cl>&gt;",
        ),
        ("2*3*4 y 2**3 + 4**2", *["2*3*4 y 2**3 + 4**2"] * 3),
        ("# Hoy\n- `a<b`", "<b>Hoy</b>\n\n• <code>a&lt;b</code>", "*Hoy*\n\n• `a<b`", "*Hoy*\n\n• `a&lt;b`"),
        ("[x](https://a.cl)", '<a href="https://a.cl">x</a>', "x (https://a.cl)", "<https://a.cl|x>"),
        ("[x](javascript:go)", *["[x](javascript:go)"] * 3),
        ("3. a\n7. b", *["3. a\n7. b"] * 3),
        ("1. a\n1. b", *["1. a\n2. b"] * 3),
        ("mi_archivo_2.txt", *["mi_archivo_2.txt"] * 3),
        ("|a|bb|\n|-|-|\n|ccc|d|", "<pre>a    bb\nccc  d</pre>", *["```\na    bb\nccc  d\n```"] * 2),
    ],
)
def test_markup_in_each_channel(source, in_telegram, in_whatsapp, in_slack):
    assert rendered("telegram", source)[0]["text"] == in_telegram
    assert rendered("whatsapp", source)[0]["text"]["body"] == in_whatsapp
    assert rendered("slack", source)[0]["text"] == in_slack


def test_a_long_block_is_closed_and_reopened_between_lines():
    lines = [f"línea {number}" for number in range(900)]
    texts = [message["text"] for message in rendered("telegram", "```\n" + "\n".join(lines) + "\n```")]
    assert len(texts) == 3
    assert [line for text in texts for line in re.fullmatch(r"(?s)<pre>(.*)</pre>", text)[1].split("\n")] == lines


@pytest.mark.parametrize("count", [1, 3, 4, 12])
def test_whatsapp_offers_every_choice(count):
    buttons = [Button(label=f"Opción {number}", command=f"/x {number}") for number in range(count)]
    messages = rendered("whatsapp", "palabra " * 200, buttons)
    assert [id_ for message in messages for id_ in whatsapp.read(message)[1].values()] == [b.command for b in buttons]


@pytest.mark.parametrize("source", ["|a|\n|-|\n|b|42|", '[a](https://b.cl "título")', "```ls -la\nx\n```"])
def test_what_markdown_would_drop_is_shown_as_written(source):
    assert markup.text_of(markup.parse(source)) == source


@pytest.mark.parametrize(
    ("text", "tries"),
    [("*a* `b` " * 5000, 4), (("palabra " * 300 + f"[a](https://b.cl/{'c' * 90}) " * 60) * 9, 12)],
    ids=["even", "uneven"],
)
def test_chunks_are_full_and_each_is_measured_a_few_times(text, tries):
    measured = []

    def load(runs):
        measured.append(len(written(runs)) / 4096)
        return measured[-1]

    chunks = markup.split(markup.parse(text), 4096, load)
    assert all(3700 < len(written(chunk)) <= 4096 for chunk in chunks[:-1])
    assert len(measured) <= tries * len(chunks)


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(
    "path",
    [
        *("/srv/app/__init__.py", "/srv/app/__pycache__", "__pycache__/a.pyc", "__main__.py", "~/_a_/b"),
        *("/var/*/logs/*.log", r"C:\logs\_old", r"C:\_a_\.git\*.log", r"\\nas\datos\_old", r"%TEMP%\x\_y"),
        *("src/**/*.py", r"%APPDATA%\_x", r"C:\Users\Ana María\.ssh"),
    ],
)
def test_a_path_arrives_as_written(channel, path):
    for source in (f"Mira {path}, y {path}.", f"Mira {plain(path)}, y `{path}`."):
        assert seen(channel, rendered(channel, source)[0]).replace("`", "") == f"Mira {path}, y {path}."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**/srv/__a__.py**: _ver /tmp/a_.", "<b>/srv/__a__.py</b>: <i>ver /tmp/a</i>."),
        ("**CPU**/**RAM** [_a_](https://b.cl/c)", '<b>CPU</b>/<b>RAM</b> <a href="https://b.cl/c"><i>a</i></a>'),
    ],
)
def test_marks_around_a_path_still_work(source, expected):
    assert rendered("telegram", source)[0]["text"] == expected


def test_a_path_that_would_turn_italic_goes_as_code_but_no_address_does():
    text = "En /app/__init__.py y https://a.cl/_b_/c"
    assert rendered("slack", text)[0]["text"] == "En `/app/__init__.py` y https://a.cl/_b_/c"


def test_a_terminal_shows_a_path_as_written_too():
    with (console := Console(width=80)).capture() as shown:
        console.print(rendering.rendered(r"/app/__init__.py y C:\logs\_old"))
    assert shown.get().strip() == r"/app/__init__.py y C:\logs\_old"
