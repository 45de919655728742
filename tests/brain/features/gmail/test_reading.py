from tests.support.gmail import ME, METADATA, READONLY, error
from tests.support.http import HANG_UP
from tests.support.world import START


def test_status_and_profile_name_the_account(world, gmail):
    gmail.receive()
    assert world.send("/gmail status").text == f"Gmail está conectado a `{ME}`."
    assert "Mensajes: 1" in world.send("/gmail profile")


def test_it_says_what_is_missing_and_asks_gmail_nothing(world, gmail, tmp_path):
    world.configure(ENABLE_GMAIL_ACCOUNT="false")
    assert "ENABLE_GMAIL_ACCOUNT=true" in world.send("/gmail list")
    world.configure(ENABLE_GMAIL_ACCOUNT="true", GMAIL_CLIENT_SECRET="")
    assert "le falta `GMAIL_CLIENT_SECRET`" in world.send("/gmail status")
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents/operator.json").write_text('{"name": "operator", "cwd": ".", "allowCommands": ["ls"]}')
    world.configure(**gmail.variables(), HOUDI_AGENTS_DIR=str(tmp_path / "agents"))
    world.start_runner()
    assert "le falta `gmail-api`" in world.send("/gmail list")
    assert gmail.calls == []


def test_it_is_for_admins_only(world, gmail):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="42,*")
    for command in ("/gmail status", "/gmail list", "/gmail recipients list", '/gmail send a@x.com "a" "b"'):
        assert "hace falta ser administrador" in world.send(command, chat=2, user=99)
    assert gmail.calls == []


def test_a_list_is_paged_and_its_numbers_keep_working(world, gmail):
    assert world.send("/gmail list").text == "No hay correos en tu bandeja de entrada."
    mails = [gmail.receive(f"Asunto {n}", f"Cuerpo {n}") for n in range(5)]
    gmail.page_size = 2

    first = world.send("/gmail list limit=3")
    second = world.send("/gmail more")

    assert "1. **Asunto 4**" in first and "3. **Asunto 2**" in first and "Asunto 1" not in first
    assert "5. **Asunto 0**" in second and "Hay más" in first and "Hay más" not in second
    assert "No hay más" in world.send("/gmail more")
    assert "Cuerpo 3" in world.send("/gmail read 2")
    assert "Cuerpo 0" in world.send(f"/gmail read #{mails[0].id}")
    assert "llega hasta el 5" in world.send("/gmail read 6")
    assert "No encontré correos" in world.send("/gmail list from:nadie")
    assert "como máximo 50" in world.send("/gmail list limit=51")
    assert "no es un id" in world.send("/gmail read ../profile")
    assert "No encuentro eso" in world.send("/gmail read abc123def")


def test_marks_reach_what_was_just_shown(world, gmail):
    other, mail = gmail.receive("Otro"), gmail.receive("Este")
    world.send("/gmail list")
    assert "No sé a qué correo" in world.send("/gmail trash")
    world.send("/gmail read 1")
    for command, labels in [
        ("markread", {"INBOX"}),
        ("star 1", {"INBOX", "STARRED"}),
        (f"unstar {mail.id}", {"INBOX"}),
        ("trash", {"INBOX", "TRASH"}),
        ("untrash", {"INBOX"}),
        ("markunread", {"INBOX", "UNREAD"}),
        ("archive", {"UNREAD"}),
    ]:
        assert "«Este»" in world.send(f"/gmail {command}")
        assert mail.labels == labels
    assert other.labels == {"INBOX", "UNREAD"}
    world.send("/gmail markread 1, 2")
    assert "UNREAD" not in mail.labels | other.labels


def test_a_thread_is_shown_in_order_without_its_quotations(world, gmail):
    first = gmail.receive("Plan", "¿Vamos el año próximo?")
    second = gmail.receive("Re: Plan", "Sí.\n\nEl lunes, Ana escribió:\n> ¿Vamos el año próximo?", thread=first.id)
    for id_ in (first.id, second.id):
        text = world.send(f"/gmail thread {id_}").text
        assert text.count("¿Vamos el año próximo?") == 1 and text.index("¿Vamos") < text.index("Sí.")
    assert "¿Vamos" not in world.send(f"/gmail thread {first.id} limit=1")


def test_a_long_html_mail_is_readable_and_arrives_whole_as_a_file(world, gmail):
    gmail.receive("Boletín", "<p>A&ntilde;o *nuevo*</p>" + "<p>relleno</p>\n" * 9000 + "<p>FIN</p>", kind="html")
    heard = world.send("/gmail read último")
    assert r"Año \*nuevo\*" in heard and "<p>" not in heard and "FIN" not in heard
    assert heard.files["correo.txt"].endswith(b"FIN")


def test_attachments_are_saved_inside_the_workspace_and_overwrite_nothing(world, gmail):
    mail = gmail.receive(files={"año.pdf": b"\x00\xffuno", "../../fuera.pdf": b"dos"})
    assert "`año.pdf` (5 B)" in world.send(f"/gmail read {mail.id}")
    world.send("/gmail save")
    assert gmail.calls.count("messages.attachments.get") == 2
    world.send(f"/gmail save {mail.id} 1")
    saved = {path.name: path.read_bytes() for path in (world.workspace / "files").iterdir()}
    assert saved == {"año.pdf": b"\x00\xffuno", "año-2.pdf": b"\x00\xffuno", "fuera.pdf": b"dos"}
    assert "no tiene adjuntos" in world.send(f"/gmail save {gmail.receive().id}")


def test_passing_failures_are_retried_and_lasting_ones_explained(world, gmail):
    gmail.receive("Llegué")
    world.send("/gmail profile")
    gmail.access_tokens.clear()
    gmail.fail("messages.list", error(429), HANG_UP)
    gmail.fail("messages.get", error(403, "Rate", "userRateLimitExceeded"), error(503))
    assert "Llegué" in world.send("/gmail list")
    assert gmail.calls.count("token") == 2

    for failures, explanation in [
        ([error(500)] * 3, "Gmail está fallando (HTTP 500)"),
        ([error(429, Retry_After="120")], "está limitando"),
        ([error(401)] * 2, "no acepta las credenciales"),
    ]:
        gmail.calls.clear()
        gmail.fail("messages.list", *failures)
        assert explanation in world.send("/gmail list")
        assert gmail.calls.count("messages.list") == len(failures)


def test_an_expired_token_is_explained_once_and_not_retried(world, gmail):
    gmail.refresh_tokens = {"1//another-token"}
    assert "cada 7 días" in world.send("/gmail list")
    world.configure()
    assert world.send("/gmail list").text == "Gmail sigue desconectado. Se reconecta con `houdi gmail login`."
    assert gmail.calls == ["token"]
    world.configure(GMAIL_REFRESH_TOKEN="1//another-token")
    assert "No hay correos" in world.send("/gmail list")


def test_a_narrow_scope_degrades_with_a_note(world, gmail):
    mail = gmail.receive("Sin leer")
    gmail.receive("Ya visto", labels={"INBOX"})
    gmail.scope = METADATA
    unread = world.send("/gmail list is:unread")
    assert "Sin leer" in unread and "Ya visto" not in unread and "metadatos" not in unread
    assert "no aplica tu búsqueda" in world.send("/gmail list factura")
    for command in ("read", "thread"):
        heard = world.send(f"/gmail {command} {mail.id}")
        assert "Sin leer" in heard and "solo alcanza a los metadatos" in heard
    gmail.scope = READONLY
    assert "no alcanza para eso" in world.send(f"/gmail star {mail.id}")


def test_the_plain_requests_for_reading_need_no_model(world, gmail):
    wanted = gmail.receive("Factura", "Vence el viernes")
    gmail.receive("Viejo", at=START - 15 * 3600, labels={"INBOX"}, sender="luis@x.cl")
    gmail.receive("Reunión")
    assert "está conectado" in world.send("decime el estado de gmail")
    assert ME in world.send("mostrame el perfil de la cuenta gmail conectada")
    listed = world.send("mostrame los ultimos correos no leídos")
    assert "2. **Factura**" in listed and "Viejo" not in listed
    assert "Vence el viernes" in world.send("lee el correo 2")
    world.send("marcalo como leído")
    assert wanted.labels == {"INBOX"}
    assert "Viejo" not in world.send("enséñame los correos de hoy")
    yesterday = world.send("¿me llegó algún mail de Luis ayer?")
    assert "Viejo" in yesterday and "Factura" not in yesterday
