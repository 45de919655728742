"""As much of Docker's API as installing the runner uses. The slow checks meet the real one."""

import re
import secrets

from tests.support.http import FakeServer, Response

_DONE = Response(b"", 204)


class FakeEngine(FakeServer):
    """A named container is a runner, which touches `beat` when it starts. Any other ends with `exit_code`."""

    def __init__(self, beat):
        super().__init__()
        self.beat, self.info, self.exit_code, self.containers = beat, {}, 0, {}

    @property
    def runner(self):
        return self._find("houdi-runner-principal")

    def respond(self, request):
        match re.sub(r"^/v[\d.]+", "", request.path).split("/")[1:]:
            case ["version"]:
                return Response({"ApiVersion": "1.44"})
            case ["info"]:
                return Response(self.info)
            case ["containers", "create"]:
                return self._create(request.query.get("name", ""), request.json)
            case ["containers", key, *verb] if container := self._find(key):
                return self._act(container, "".join(verb) or "remove", request)
        return Response({"message": "No such container"}, 404)

    def _find(self, key):
        return next((found for id_, found in self.containers.items() if key in (id_, found["Name"])), None)

    def _create(self, name, given):
        if name and self._find(name):
            return Response({"message": "The container name is already in use"}, 409)
        id_, host = secrets.token_hex(8), {"PidMode": "", **given.pop("HostConfig")}
        config = given | {"Tty": True, "Env": given.get("Env") or []}
        self.containers[id_] = {"Id": id_, "Name": name, "Image": given["Image"], "Config": config, "HostConfig": host}
        self.containers[id_]["State"] = {"Status": "created"}
        return Response({"Id": id_}, 201)

    def _act(self, container, verb, request):
        match verb:
            case "json":
                return Response(container)
            case "wait":
                return Response({"StatusCode": self.exit_code})
            case "logs":
                return Response(b"el kernel no ofrece Landlock")
            case "rename":
                container["Name"] = request.query["name"]
            case "remove":
                del self.containers[container["Id"]]
            case "start" | "stop":
                container["State"]["Status"] = "running" if verb == "start" else "exited"
                if container["Name"] and verb == "start":
                    self.beat.touch()
        return _DONE
