"""What would make a deploy fail half-way, or a stack fail later, asked of the account before anything is created."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError

from houdi_cli.deploy.account import Account, parameter_path
from houdi_common.aws.clients import error_code
from houdi_common.ports import INBOX, RESULTS, TIMERS, dead_letters
from houdi_common.text import shorten

_ROOMY_CONCURRENCY = 50
"""Below this many executions at once, a few busy chats can leave the webhook none."""
_NOT_SIGNED_UP = ("OptInRequired", "SubscriptionRequiredException", "NotSignedUp")


@dataclass
class Verdict:
    obstacles: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    concurrency: str | None = None
    """The template's parameter, if the quota could be read."""


def examine(account: Account, stack: str, *, creating: bool) -> Verdict:
    """A question that AWS does not answer is no obstacle: the credentials may deploy and yet not ask it."""
    verdict = Verdict()
    questions: dict[str, Callable[[Account, str, Verdict], None]] = {"la cuota de Lambda": _quota}
    if creating:
        questions |= {"tus permisos": _permissions, "los nombres de las colas": _queue_names}
    for topic, ask in questions.items():
        try:
            ask(account, stack, verdict)
        except (ClientError, BotoCoreError, ResponseParserError) as error:
            cause = error_code(error) if isinstance(error, ClientError) else shorten(str(error), 80)
            if cause in _NOT_SIGNED_UP:
                verdict.obstacles.append(
                    f"La cuenta {account.id} todavía no está activa ({cause}). En la consola de AWS, termina el "
                    "registro y el medio de pago; puede tardar un día."
                )
                break
            verdict.warnings.append(f"no pude comprobar {topic} ({cause}); sigo igual.")
    return verdict


def _quota(account: Account, stack: str, verdict: Verdict) -> None:
    allowed = account.clients("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    verdict.concurrency = "capped" if allowed < _ROOMY_CONCURRENCY else "free"
    if verdict.concurrency == "capped":
        verdict.warnings.append(
            f"esta cuenta admite solo {allowed} ejecuciones de Lambda a la vez, así que atenderé tres chats por vez. "
            "Pide más en Service Quotas → AWS Lambda → Concurrent executions, y repite «houdi deploy»."
        )


def _permissions(account: Account, stack: str, verdict: Verdict) -> None:
    iam, caller = account.clients("iam"), account.caller
    if caller.endswith(":root"):
        verdict.warnings.append("usas las credenciales raíz de la cuenta. Es más seguro un usuario propio.")
        return
    if ":assumed-role/" in caller:
        caller = iam.get_role(RoleName=caller.split("/")[1])["Role"]["Arn"]
    denied = []
    for action, resource in _needed(account, stack):
        (result,) = iam.simulate_principal_policy(
            PolicySourceArn=caller, ActionNames=[action], ResourceArns=[resource]
        )["EvaluationResults"]
        # The simulator guesses "no" at a condition that it cannot evaluate, an organisation's included.
        organisation = result.get("OrganizationsDecisionDetail", {}).get("AllowedByOrganizations", True)
        if result["EvalDecision"] != "allowed" and organisation and not result.get("MissingContextValues"):
            denied.append(action)
    if denied:
        verdict.obstacles.append(
            f"A {caller} le faltan permisos: {', '.join(denied)}. Agrégalos en IAM, o usa otro AWS_PROFILE. "
            "Si sabes que sí los tiene, repite con --no-account-check."
        )


def _needed(account: Account, stack: str) -> Iterator[tuple[str, str]]:
    """One action for each service that the stack uses, on a resource named as it will be."""
    partition, here, anywhere = account.caller.split(":")[1], f"{account.region}:{account.id}", f":{account.id}"
    for action, resource in {
        "cloudformation:CreateChangeSet": f"{here}:stack/{stack}/new",
        "ssm:PutParameter": f"{here}:parameter{parameter_path(stack)}/HOUDI_RUNNER_KEY",
        "ecr:CreateRepository": f"{here}:repository/{stack.replace('-', '')}00000000/brain",
        "iam:CreateRole": f"{anywhere}:role/{stack}-BrainRole-new",
        "iam:PassRole": f"{anywhere}:role/{stack}-BrainRole-new",
        "iam:CreateUser": f"{anywhere}:user/{stack}-RunnerUser-new",
        "iam:CreateAccessKey": f"{anywhere}:user/{stack}-RunnerUser-new",
        "lambda:CreateFunction": f"{here}:function:{stack}-Brain-new",
        "apigateway:POST": f"{account.region}::/apis",
        "dynamodb:CreateTable": f"{here}:table/{stack}",
        "s3:CreateBucket": f"::{account.bucket_of(stack)}",
        "sqs:CreateQueue": f"{here}:{stack}-{INBOX}",
        "scheduler:CreateSchedule": f"{here}:schedule/default/{stack}-ClockMinute-new",
        "logs:CreateLogGroup": f"{here}:log-group:{stack}-BrainLogs-new:*",
        "sns:CreateTopic": f"{here}:{stack}-Alarms-new",
        "cloudwatch:PutMetricAlarm": f"{here}:alarm:{stack}-ErrorsAlarm-new",
    }.items():
        yield action, f"arn:{partition}:{action.partition(':')[0]}:{resource}"


def _queue_names(account: Account, stack: str, verdict: Verdict) -> None:
    ours = {f"{stack}-{name}" for queue in (INBOX, RESULTS, TIMERS) for name in (queue, dead_letters(queue))}
    listed = account.clients.sqs.list_queues(QueueNamePrefix=f"{stack}-").get("QueueUrls", [])
    if taken := sorted(ours & {url.rpartition("/")[2] for url in listed}):
        verdict.obstacles.append(f"Ya existe la cola {taken[0]}, fuera de este stack. Elige otro nombre con --stack.")
