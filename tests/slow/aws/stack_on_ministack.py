"""Run by check_stack.py, in a network namespace of its own: creates a template's stack, deletes it, and again."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from houdi_cli.deploy.account import Account
from houdi_common.settings import Settings

PORT = 4566


def create(account, body, **parameters):
    stacks = account.clients("cloudformation")
    given = [{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()]
    stacks.create_stack(StackName="houdi", TemplateBody=body, Parameters=given, Capabilities=["CAPABILITY_IAM"])
    while (stack := account.stack("houdi")).status.endswith("IN_PROGRESS"):
        time.sleep(0.2)
    events = stacks.describe_stack_events(StackName="houdi")["StackEvents"]
    assert stack.status == "CREATE_COMPLETE", [event for event in events if "FAILED" in event["ResourceStatus"]]
    resources = stacks.describe_stack_resources(StackName="houdi")["StackResources"]
    return stack, sorted(resource["LogicalResourceId"] for resource in resources)


def main(template):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    own = {"BIND_HOST": "127.0.0.1", "GATEWAY_PORT": str(PORT), "DOCKER_HOST": f"unix://{template.parent}/none.sock"}
    emulator = subprocess.Popen(["ministack"], env=os.environ | own, stdout=sys.stderr)
    try:
        while emulator.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", PORT)):
                break
            time.sleep(0.2)
        where = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{PORT}", "AWS_REGION": "us-east-1"}
        account = Account(Settings({**os.environ, **where}))
        stack, created = create(account, template.read_text(), AlarmEmail="yo@example.com")
        account.brain(stack).blobs.put("kept", b"data")
        account.new_access_key(stack.outputs["RunnerUser"])
        account.delete_access_keys(stack.outputs["RunnerUser"])
        account.delete_stack("houdi")
        kept = account.has_table("houdi") and account.has_bucket("houdi")
        stack, again = create(account, template.read_text(), Data="reuse")
        data = account.brain(stack).blobs.get("kept") == b"data"
        print(json.dumps({"created": created, "again": again, "kept": kept and data}))
    finally:
        emulator.terminate()
        emulator.wait()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
