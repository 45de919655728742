"""The template, translated by SAM's own translator, on ministack."""

import copy
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from houdi_cli.dev.emulator import template

_TRANSLATE = """
import json, sys
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
print(json.dumps(Translator({}, Parser()).translate(json.load(sys.stdin), {})))
"""


def translated():
    document = copy.deepcopy(template())
    for resource in document["Resources"].values():
        if resource["Type"] == "AWS::Serverless::Function":
            resource["Properties"]["ImageUri"] = "123456789012.dkr.ecr.us-east-1.amazonaws.com/houdi:1"
    sams_python = Path(shutil.which("sam")).resolve().with_name("python")
    done = subprocess.run(
        [sams_python, "-c", _TRANSLATE],
        input=json.dumps(document),
        env=os.environ | {"AWS_DEFAULT_REGION": "us-east-1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout, object_hook=_attribute_as_list)


def _attribute_as_list(value):
    """As CloudFormation's own YAML reader gives it."""
    name = value.get("Fn::GetAtt")
    return {"Fn::GetAtt": name.split(".", 1)} if isinstance(name, str) else value


def test_it_creates_every_resource_and_a_second_stack_takes_over_the_data(tmp_path):
    document = translated()
    (tmp_path / "template.json").write_text(json.dumps(document))
    script = Path(__file__).with_name("stack_on_ministack.py")
    command = ["unshare", "--net", "--map-root-user", sys.executable, script, tmp_path / "template.json"]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr[-3000:]
    seen = json.loads(done.stdout)
    assert seen["created"] == sorted(document["Resources"])
    assert set(seen["created"]) - set(seen["again"]) == {"Table", "Files", "AlarmsByMail"}
    assert seen["kept"]


def test_sam_adds_no_policy_to_a_role_and_no_name_to_a_schedule():
    resources = translated()["Resources"].values()
    roles = [r["Properties"] for r in resources if r["Type"] == "AWS::IAM::Role"]
    assert roles
    assert not any(role.get("ManagedPolicyArns") for role in roles)
    assert {r["Properties"].get("Name") for r in resources if r["Type"] == "AWS::Scheduler::Schedule"} == {None}
