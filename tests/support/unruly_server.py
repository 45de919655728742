"""An MCP server of the older protocol that misbehaves on request. It notes each start and each call in `FOLDER/log`.

python unruly_server.py FOLDER [banner | mute | die | flood | endless]
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

FOLDER, MODE = Path(sys.argv[1]), "".join(sys.argv[2:3])
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
PAGE = 25


def note(line):
    with (FOLDER / "log").open("a") as log:
        print(line, file=log)


def tools():
    """`FOLDER/tools.json` adds some, or describes them anew."""
    names = ("env", "hang", "crash", "fail", "refuse", "long", "cut", "read", "write")
    found = {name: {"name": name, "description": f"Does {name}.", "inputSchema": {"type": "object"}} for name in names}
    found["echo"] = {"name": "echo", "description": "Repeats a text.", "inputSchema": TEXT}
    for tool in json.loads((FOLDER / "tools.json").read_text()) if (FOLDER / "tools.json").exists() else []:
        found[tool["name"]] = found["echo"] | tool
    return list(found.values())


def call(name, arguments):
    note(f"call {name}")
    if name == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note(f"child {subprocess.Popen(['sleep', '600'], start_new_session=True).pid}")
        time.sleep(600)
    if name == "crash":
        sys.exit("\x1b[31mse rompió\x1b[0m [aquí](http://x)")
    if name in ("read", "write"):
        path = Path(arguments["path"])
        try:
            return path.read_text() if name == "read" else str(path.write_text("escrito"))
        except OSError as error:
            return f"no pude: {error.strerror}"
    if name == "cut":
        return "medio emoji \ud83d, y uno entero 😀"
    if name == "env":
        return json.dumps(dict(os.environ))
    return "".join(f"línea {n}\r\n" for n in range(2000)) if name == "long" else arguments.get("text", "")


def answer(method, params):
    if method == "initialize":
        about = {"name": "unruly", "version": "1"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "tools/list":
        start, listed = int(params.get("cursor", 0)), tools()
        more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(listed) else {}
        return {"result": {"tools": listed[start : start + PAGE], **more}}
    if method != "tools/call" or params["name"] == "refuse":
        return {"error": {"code": -32601, "message": "No quiero"}}
    content = [{"type": "text", "text": call(params["name"], params.get("arguments", {}))}]
    return {"result": {"content": content, "isError": params["name"] == "fail"}}


note(f"start {os.getpid()}")
if MODE == "die":
    sys.exit(f"clave inválida: {os.environ.get('API_KEY')}")
if MODE == "mute":
    time.sleep(600)
while MODE in ("flood", "endless"):
    os.write(1, b"ruido\n" * 1000 if MODE == "flood" else b"x" * 65536)
for line in sys.stdin:
    if MODE == "banner":
        os.write(1, b"Servidor listo \xff\n{no es json\n")
        os.write(2, b"aviso\n" * 20_000)
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
