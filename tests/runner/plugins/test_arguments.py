from houdi_runner.plugins.arguments import problems
from tests.support.http import FakeServer, Response


def test_each_problem_names_its_field():
    schema = {
        "properties": {"a": {"items": {"$ref": "#/$defs/color"}}, "b": {"maximum": 3}, "z": {"default": 1}},
        "$defs": {"color": {"enum": ["rojo"]}},
        "required": ["c", "d", "z"],
        "additionalProperties": False,
    }
    assert problems(schema, {"a": ["rojo", "añil"], "b": 4, "e": 0}) == [
        '«a.1» debe ser uno de ["rojo"]',
        "«b» debe ser como máximo 3",
        "falta «c», «d»",
        "sobra «e»",
    ]


def test_a_remote_reference_is_not_fetched():
    class Schemas(FakeServer):
        asked = False

        def respond(self, request):
            self.asked = True
            return Response({"type": "string"})

    with Schemas() as server:
        assert problems({"required": ["b"], "properties": {"a": {"$ref": server.url}}}, {"a": 1}) == ["falta «b»"]
    assert not server.asked
