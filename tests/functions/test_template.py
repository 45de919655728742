"""What the stack promises, asserted on the template itself."""

import json

from houdi_cli.dev.emulator import template
from houdi_common.limits import core as limits
from houdi_common.ports import TEMPORARY
from houdi_functions import webhook

RESOURCES = template()["Resources"]


def of_type(kind):
    return {name: resource["Properties"] for name, resource in RESOURCES.items() if resource["Type"] == kind}


def listed(value):
    return value if isinstance(value, list) else [value]


def statements_of(function):
    role = RESOURCES[function["Role"]["Fn::GetAtt"].removesuffix(".Arn")]["Properties"]
    assert "ManagedPolicyArns" not in role
    return role["Policies"][0]["PolicyDocument"]["Statement"]


def events_of(kind):
    functions = of_type("AWS::Serverless::Function").values()
    return [(f, event["Properties"]) for f in functions for event in f["Events"].values() if event["Type"] == kind]


def test_the_data_outlives_the_stack_and_is_private():
    assert RESOURCES["Table"]["DeletionPolicy"] == RESOURCES["Files"]["DeletionPolicy"] == "RetainExceptOnCreate"
    assert RESOURCES["Table"]["Properties"]["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    bucket = RESOURCES["Files"]["Properties"]
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    rule = bucket["LifecycleConfiguration"]["Rules"][0]
    assert (rule["Prefix"], rule["ExpirationInDays"]) == (TEMPORARY, limits.TEMPORARY_BLOB_DAYS)


def test_every_queue_has_dead_letters_and_outlasts_its_function():
    queues = of_type("AWS::SQS::Queue")
    for name in (name for name in queues if not name.endswith("Dead")):
        assert queues[name]["RedrivePolicy"]["maxReceiveCount"] == limits.QUEUE_RECEIVES
    sources = events_of("SQS")
    assert len(sources) == 3
    for function, source in sources:
        assert queues[source["Queue"]["Fn::GetAtt"].removesuffix(".Arn")]["VisibilityTimeout"] >= function["Timeout"]
        assert source["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
        assert function["RecursiveLoop"] == "Allow"


def test_no_role_has_a_wildcard_or_a_scan():
    for function in of_type("AWS::Serverless::Function").values():
        assert function["PackageType"] == "Image"
        assert "RetentionInDays" in RESOURCES[function["LoggingConfig"]["LogGroup"]["Ref"]]["Properties"]
        assert "Policies" not in function  # SAM would make the role, and widen it.
        for statement in statements_of(function):
            assert not any("*" in action or action == "dynamodb:Scan" for action in listed(statement["Action"]))
            assert "*" not in listed(statement["Resource"])


def test_the_runner_reaches_neither_the_table_nor_the_inbox_nor_its_own_stop_blobs():
    statements = RESOURCES["RunnerPolicy"]["Properties"]["PolicyDocument"]["Statement"]
    assert not any(word in json.dumps(statements) for word in ("dynamodb", "Inbox", "Timers", "ssm"))
    (writable,) = (statement["Resource"] for statement in statements if "s3:PutObject" in statement["Action"])
    assert writable["Fn::Sub"].endswith("/tmp/runners/${RunnerName}/*")


def test_each_function_may_consume_its_own_queues_and_no_other():
    for function in of_type("AWS::Serverless::Function").values():
        own = [event["Properties"]["Queue"] for event in function["Events"].values() if event["Type"] == "SQS"]
        for action in ("sqs:ReceiveMessage", "sqs:DeleteMessage"):
            granted = [s["Resource"] for s in statements_of(function) if action in s["Action"]]
            assert [queue for resource in granted for queue in listed(resource)] == own


def test_a_second_stack_in_the_region_shares_no_name():
    assert [schedule["OmitName"] for _, schedule in events_of("ScheduleV2")] == [True] * 3


def test_capped_queues_leave_a_new_accounts_webhook_room():
    caps = [source["ScalingConfig"]["Fn::If"][1]["MaximumConcurrency"] for _, source in events_of("SQS")]
    sweep = 1
    assert min(caps) >= 2
    assert sum(caps) + sweep <= 10 - 2


def test_the_webhook_answers_the_daily_call_that_keeps_it_active(world):
    daily = RESOURCES["Webhook"]["Properties"]["Events"]["Daily"]["Properties"]
    assert webhook.handler(json.loads(daily["Input"]), None, world.services)["statusCode"] == 200
