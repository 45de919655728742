"""The fake, and what Houdi sends to it, against Google's discovery document. See docs/features.md to run it."""

import json
from pathlib import Path

import pytest

from tests.support import specs
from tests.support.gmail import METADATA, METHODS, MODIFY, READONLY, ROOT, UPLOADS

DOCUMENT = (specs.FOLDER or Path("specs")) / "gmail" / "gmail.v1.json"
TYPES = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}

pytestmark = pytest.mark.skipif(not DOCUMENT.is_file(), reason="SERVICE_SPECS_DIR has no Gmail discovery document")


@pytest.fixture(scope="module")
def discovery():
    return json.loads(DOCUMENT.read_bytes())


def method_of(discovery, name):
    *resources, method = name.split(".")
    node = discovery["resources"]["users"]
    for resource in resources:
        node = node["resources"][resource]
    return node["methods"][method]


def check(value, schema, schemas):
    schema = schemas[schema["$ref"]] if "$ref" in schema else schema
    assert type(value) is TYPES[schema["type"]]
    for name, field in value.items() if isinstance(value, dict) else ():
        check(field, schema["properties"][name], schemas)
    for item in value if isinstance(value, list) else ():
        check(item, schema["items"], schemas)


@pytest.mark.parametrize("name", METHODS)
def test_the_fake_has_the_real_routes_parameters_and_scopes(discovery, name):
    verb, path, parameters, scopes = METHODS[name]
    real = method_of(discovery, name)
    assert (verb, ROOT + path) == (real["httpMethod"], "/" + real["path"].replace("{userId}", "me"))
    assert parameters <= real["parameters"].keys()
    assert scopes == {MODIFY, METADATA, READONLY} & set(real["scopes"])
    if name in UPLOADS:
        assert real["mediaUpload"]["protocols"]["simple"] == {"multipart": True, "path": f"/upload/{real['path']}"}


def test_every_request_and_answer_fits_its_schema(discovery, world, gmail):
    mail = gmail.receive(files={"a.pdf": b"a"})
    commands = ["profile", "list", "read 1", "save", "thread", "star", "trash", "untrash", 'reply 1 "Ok"']
    commands += ['draft create a@x.com "a" "b"'] * 2 + ["draft list", "draft delete 1", "draft send 2"]
    for command in commands:
        for pending in world.send(f"/gmail {command}").pending:
            world.send(f"/approve {pending.id}")

    assert {name for name, _, _ in gmail.exchanges} == METHODS.keys() and "STARRED" in mail.labels
    for name, request, answer in gmail.exchanges:
        real = method_of(discovery, name)
        for part, value in (("request", request), ("response", answer)):
            assert (value is None) == (part not in real), (name, part)
            if value is not None:
                check(value, real[part], discovery["schemas"])
