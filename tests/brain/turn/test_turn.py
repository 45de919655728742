import logging

import pytest

from houdi import app
from houdi.channels.bridge_types import Post
from houdi.chats.events import MAIN
from houdi.chats.inbox import Busy, NotAccepted
from houdi.chats.transaction import Wake
from houdi.turn.worker import work
from houdi_common.ports import INBOX
from tests.support.models import KEYS, Says, calls, runs
from tests.support.world import ADMIN_ID


def test_with_no_key_commands_work_and_chat_says_how_to_add_one(world):
    world.configure(OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert "$ echo hola\nhola" in world.send("/exec echo hola")
    (advice,) = world.send("cuéntame un cuento largo").replies
    assert "houdi onboard" in advice and "«¿cuánto disco queda?»" in advice
    assert "OPENAI_API_KEY" in advice
    assert "OPENAI_BASE_URL" in advice


def test_the_informative_commands_answer_with_no_model(world):
    for command, expected in {
        "/start": "soy Houdi",
        "/help comandos": "/exec",
        "/help exec": "`/exec <comando>`",
        "/version": "Houdi 0.",
        "/status": "`principal`, conectado",
        "/domains": "`workspace`",
        "/mode": "gpt-6-luna",
    }.items():
        assert expected in world.send(command)


def test_the_step_limit_still_ends_in_an_answer(world):
    world.configure(HOUDI_MAX_STEPS="2")
    world.model.will(runs("echo 1"), runs("echo 2"), "Llegué hasta el 2.")
    assert world.send("/shell cuenta sin parar").replies[-1] == "Llegué hasta el 2."
    assert [prompt.may_call for prompt in world.model.prompts] == [True, True, False]


def test_a_model_that_never_stops_calling_is_answered_for(world):
    world.model.otherwise = lambda prompt: runs("echo dato", explanation=f"Intento {len(prompt.messages)}")
    heard = world.send("/shell insiste")

    assert heard.status == "done"
    assert heard.text.count("$ echo dato\n```") == 2
    assert "Me detuve" in heard.replies[-1]
    assert "dato\n[código de salida 0]" in heard.replies[-1]
    assert len(world.model.prompts) == 4


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (Says(calls=[("run_commands", '{"commands": ["ls"')]), "no son un objeto JSON"),
        (calls("run_commands", commands=[{"a": 1}]), "debe ser un texto"),
        (calls("run_commands", explanation="x"), "Falta «commands»"),
        (calls("hackear"), "«hackear» no existe"),
        (runs("echo $HOME"), "no se expanden variables"),
        (runs("python3 -V"), "no permite el programa «python3»"),
        (runs("/bin/ls"), "Escribe solo «ls»"),
    ],
)
def test_the_models_mistakes_go_back_to_the_model(world, wrong, told):
    world.model.will(wrong, "Me corrijo.")
    *offers, answer = world.send("/shell haz algo").replies
    assert answer == "Me corrijo." and told in world.model.prompts[-1].last
    assert ["/agent set sysadmin" in offer for offer in offers] == [True] * ("variables" in told or "python3" in told)


def test_long_output_goes_to_blobs_and_the_model_gets_its_head_and_tail(world):
    world.model.will(runs("seq 100000"), "Son muchos.")
    world.send("/shell cuenta")
    read = world.model.prompts[-1].last
    assert len(read) < 7000
    assert "\n1\n2\n" in read
    assert "99999\n100000\n" in read

    assert world.send("/exec seq 100000").files["salida.txt"] == "".join(f"{n}\n" for n in range(1, 100_001)).encode()


def test_history_follows_the_chat_until_new(world):
    world.model.otherwise = "Vale."
    world.send("/ask primera pregunta")
    world.send("/exec echo salida-anterior")
    world.send("/ask segunda", chat=2)
    world.send("/ask tercera")
    world.send("/new")
    world.send("/ask cuarta")

    _, other_chat, same_chat, after_new = (prompt.messages for prompt in world.model.prompts)
    assert [role for role, _ in same_chat] == ["user", "assistant", "user", "assistant", "user"]
    assert same_chat[0][1] == "primera pregunta"
    assert "salida-anterior" in same_chat[3][1]
    assert len(other_chat) == len(after_new) == 1


def test_one_persons_words_do_not_reach_anothers_prompt(world):
    world.model.otherwise = "Vale."
    world.send("/ask mi clave del candado es ornitorrinco")
    world.send("/ask cuál es la clave del candado", user=ADMIN_ID)
    assert "ornitorrinco" not in world.model.prompts[-1].text


def test_shell_mode_decides_whether_commands_are_offered(world):
    world.send("/shellmode off")
    world.model.will(runs("echo no"), "No pude.", runs("echo sí"), "Pude.")
    assert world.send("/ask algo").replies == ["No pude."]
    assert "$ echo sí" in world.send("/shell algo")
    assert ["run_commands" in prompt.tools for prompt in world.model.prompts] == [False, False, True, True]


def test_the_model_can_ask_for_more_tools(world):
    world.model.will(calls("more_tools", domain="workspace"), "Listo.")
    world.send("/ask algo")
    assert "write_file" in world.model.prompts[1].explained


def test_the_system_prompt_can_be_replaced(world, tmp_path):
    (tmp_path / "mío.md").write_bytes("Habla como pirata, ¡arr!\r\n".encode("utf-16"))
    world.configure(PROXY_MODEL_CONTEXT_FILE=str(tmp_path / "mío.md"))
    world.model.will("Arr.")
    world.send("/ask hola")
    assert world.model.prompts[0].system.startswith("Habla como pirata, ¡arr!")

    world.configure(PROXY_MODEL_CONTEXT_FILE=str(tmp_path / "falta.md"))
    assert "PROXY_MODEL_CONTEXT_FILE" in world.send("/ask hola")


def test_queued_messages_are_answered_in_order_and_the_rest_are_told(world):
    world.configure(HOUDI_INCOMING_QUEUE_MAX_PER_CHAT="3", HOUDI_INCOMING_QUEUE_MAX_TOTAL="4")
    world.model.otherwise = lambda prompt: prompt.last[-1]
    for n in range(3):
        world.post(f"/ask {n}")
    with pytest.raises(Busy, match="3 mensajes de este chat"):
        world.post("/ask 3")
    world.post("/version", chat=2)
    with pytest.raises(Busy, match="demasiados"):
        world.post("/version", chat=3)
    world.post("/panic status", chat=3)

    world.settle()
    assert world.heard().replies == ["0", "1", "2"]


def test_an_oversized_message_is_refused(world):
    with pytest.raises(NotAccepted, match="100 kB"):
        world.post("ñ" * 60_000)


def test_a_repeated_message_is_one_turn_even_days_later(world):
    world.model.will("Una vez.")
    post = Post(text="/ask hola", request_id="pedido-1", wait=0)
    world.bridge.post(post)
    world.bridge.post(post)
    assert world.wait(0).replies == ["Una vez."]
    world.now += 3 * 86_400
    again = world.bridge.post(post)
    world.settle()
    assert (again.replies, again.idempotent, world.heard().replies) == (["Una vez."], True, [])


def test_a_message_whose_wake_was_lost_is_found_by_the_sweep(world):
    world.post("/version")
    inbox = world.ports.queue(INBOX)
    inbox.delete(inbox.receive())
    assert world.wait(30).replies == []
    assert "Houdi" in world.wait(60)
    assert world.wait(600).replies == []


def test_a_message_that_always_fails_is_put_aside_and_the_chat_goes_on(world, monkeypatch, caplog):
    def explode(ctx, args):
        raise RuntimeError("texto privado")

    monkeypatch.setattr(app.indexed_catalog().actions["help.domains"], "run", explode)
    world.post("/domains")
    told, answered = world.send("/version").replies
    assert "error interno" in told
    assert answered.startswith("Houdi")
    assert "RuntimeError" in caplog.text
    assert "texto privado" not in caplog.text


def test_a_commit_that_loses_a_race_does_not_pay_the_model_twice(world):
    def meanwhile(prompt):
        accepted = world.bridge.post(Post(text="/panic status", wait=0))
        work(world.services, Wake(chat="cli:1", lane="urgent", upto=2**63))
        return f"Listo {accepted.status}."

    world.model.will(meanwhile)
    assert world.send("/ask algo").replies == ["El modo pánico está desactivado.", "Listo running."]


def test_stop_overtakes_a_model_call(world):
    def stop_meanwhile(prompt):
        world.bridge.post(Post(text="/stop", wait=0))
        work(world.services, Wake(chat="cli:1", lane="urgent", upto=2**63))
        return runs("echo tarde")

    world.model.will(stop_meanwhile)
    world.post("/shell algo largo")
    world.post("/exec echo en-cola")
    stopped, first, second, version = world.send("/version").replies

    assert (stopped, first, second) == (
        "Detenido.",
        "Cancelado: «algo largo».",
        "Cancelado: «/exec echo en-cola».",
    )
    assert version.startswith("Houdi")
    assert "$ echo después" in world.send("/exec echo después")


def test_a_wake_with_nothing_to_do_does_nothing(world):
    assert not work(world.services, Wake(chat="cli:9", lane=MAIN, upto=2**63))


def test_secrets_reach_neither_the_model_nor_the_chat_nor_the_logs(world, caplog):
    caplog.set_level(logging.INFO, "houdi")
    key = KEYS["OPENAI_API_KEY"]
    (world.workspace / "claves").write_text(f"clave={key}\n" * 2000)
    world.model.will(runs("cat claves"), "Visto.")
    world.send("/shell frase-privada")
    heard = world.send("/exec cat claves")

    assert "clave=[secreto]" in world.model.prompts[-1].last
    assert key not in world.model.prompts[-1].text + heard.text + heard.files["salida.txt"].decode() + caplog.text
    assert "frase-privada" not in caplog.text
    assert "-" not in {record.turn_id for record in caplog.records if record.name == "houdi"}


def test_a_caller_that_follows_its_own_message_reads_no_other_ones_reply(world):
    world.post("/version")
    cursor = world.post("/approvals").cursor
    world.settle()
    assert world.bridge.events(1, cursor, wait=0, own=True).replies == ["No hay aprobaciones pendientes."]


def test_a_long_dash_that_a_phone_made_is_two_hyphens(world):
    assert "$ ls --all" in world.send("/exec ls –all")
    assert "$ df --human-readable ." in world.send("/exec df —human-readable . > disco.txt")
    assert "\na —b c—d —e\n" in world.send("/exec echo 'a —b' c—d \"—e\"")


def test_a_progress_bar_is_shown_as_a_terminal_leaves_it(world):
    heard = world.send(r"/exec printf '\rcopiando %s%%' 0 50 100; echo; echo listo")
    assert "\ncopiando 100%\nlisto\n" in heard and "copiando 50%" not in heard
