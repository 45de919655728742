import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from houdi import app
from houdi.actions.slash import Field, syntax
from houdi.actions.tools import tool_of
from houdi.base import markdown
from houdi.base.errors import Refusal
from houdi.chats.events import URGENT, Message
from houdi.chats.inbox import _lane_of

PARSER = MarkdownIt().enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("/x <a> [b]", '"uno dos" “tres cuatro”', {"a": "uno dos", "b": "tres cuatro"}),
        ("/x <a> [b]", "l'eau", {"a": "l'eau"}),
        ("/x <a> [b]", "", None),
        ("/x <a>", "uno dos", None),
        ("/x <a> <b...>", "uno  dos\n 'tres' | 4", {"a": "uno", "b": "dos\n 'tres' | 4"}),
        ("/x <a...> | <b...>", "mañana 9|pagar | luz", {"a": "mañana 9", "b": "pagar | luz"}),
        ("/x <a> | [b...] | [c...]", "1 | | título", {"a": "1", "c": "título"}),
        ("/x <a> [cc=x] {k=v}", 'cc="a b" "dice cc=no"', {"a": "dice cc=no", "cc": "a b", "k": "v"}),
    ],
)
def test_syntax(source, text, expected):
    assert syntax(source).parse(text) == expected


def test_a_syntax_is_shown_without_its_field_names():
    assert syntax("/a b <ruta:path> [texto:rest...] [limit=10] {k=v}").shown == "/a b <ruta> [texto] [limit=10]"


@pytest.mark.parametrize("text", ["/STATUS", "  /status ", "/status@houdi_bot"])
def test_a_command_however_it_is_typed(text):
    assert app.catalog().parse_command(text).action == "status.show"


@pytest.mark.parametrize("text", ["/var/log está lleno", "hola /status", "/", "/5 es la nota"])
def test_what_only_looks_like_a_command(text):
    assert app.catalog().parse_command(text) is None


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("/statsu", "¿Quisiste decir /status?"),
        ("/exec", "Se usa así: `/exec <comando>`"),
        ("/model set", "Se usa así: `/model set <modelo>`"),
        ("/shellmode quizás", "debe ser on, off o status"),
        ("/audit 0", "«cantidad» debe ser al menos 1"),
    ],
)
def test_a_wrong_command_says_how_to_write_it(text, answer):
    with pytest.raises(Refusal) as refusal:
        app.catalog().parse_command(text)
    assert answer in str(refusal.value)


def test_every_declaration_is_consistent():
    for action, form in app.catalog().syntaxes:
        named = {*(f.name for f in form.fields if isinstance(f, Field)), *form.options, *dict(form.fixed)}
        accepted = {name for field, info in action.arguments.model_fields.items() for name in (field, info.alias)}
        assert named <= accepted, action.name
    tools = [tool_of(action) for action in app.catalog().actions.values() if action.tool]
    assert len({tool.name for tool in tools}) == len(tools)
    assert not any("$ref" in str(tool.parameters) for tool in tools)


def test_the_model_has_no_tool_for_loosening_its_own_rules():
    offered = {action.name for action in app.catalog().actions.values() if action.tool}
    assert not {name for name in offered if name.startswith(("approval.", "agent.", "policy.", "panic.", "shell.mode"))}


@pytest.mark.parametrize("text", ["/stop", "/Kill 7K2", "/panic@bot on", "¡Basta!", "pará", "¡Activá el modo pánico!"])
def test_stopping_has_its_own_lane(text):
    assert _lane_of(Message(sender={"account": "cli:owner"}, text=text)) == URGENT


@given(st.text(alphabet="ab1 *_`~[]()<>&#;!\\|-+.:/=", min_size=1, max_size=20).map(str.strip).filter(bool))
def test_escaped_text_reads_back_as_itself(text):
    for source, kind in ((markdown.plain(text), "text"), (markdown.code(text), "code_inline")):
        opening, inline, _ = PARSER.parse(source)
        assert opening.type == "paragraph_open"
        assert [(child.type, child.content) for child in inline.children] == [(kind, text)]
    assert [(token.type, token.content) for token in PARSER.parse(markdown.block(text))] == [("fence", f"{text}\n")]
