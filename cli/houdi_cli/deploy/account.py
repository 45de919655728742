"""The AWS account, as deploying needs it: stacks, parameters, a runner's access keys and leftover data."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.parsers import ResponseParserError

from houdi import app
from houdi.base.services import Services
from houdi_cli.errors import Problem
from houdi_cli.home import catalog
from houdi_common import aws
from houdi_common.aws.clients import Clients, error_code
from houdi_common.settings import Settings
from houdi_common.text import shorten

_STACK_NAME = r"[a-z][a-z0-9-]{1,28}[a-z0-9]"
"""It names the table, which takes at least three characters, and is part of the bucket's name."""

_CURES = {
    "ExpiredToken": "Tu sesión venció: renuévala con «aws login» o «aws sso login».",
    "InvalidClientTokenId": "La clave no existe, o esa región no está habilitada en tu cuenta.",
    "SignatureDoesNotMatch": "Revisa AWS_SECRET_ACCESS_KEY y la hora de este equipo.",
}


@dataclass(frozen=True)
class Stack:
    name: str
    status: str
    parameters: dict[str, str]
    outputs: dict[str, str]


def stack_name(settings: Settings, given: str | None) -> str:
    name = given or settings.variables.get("HOUDI_STACK", "houdi")
    if not re.fullmatch(_STACK_NAME, name):
        raise Problem("El nombre del stack lleva de 3 a 30 minúsculas, dígitos o guiones, y empieza con una letra.")
    return name


def parameter_path(stack: str) -> str:
    return f"/houdi/{stack}"


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except NoCredentialsError:
        raise Problem(
            "No encuentro credenciales de AWS. Ejecuta «aws login» o «aws configure», o define AWS_PROFILE."
        ) from None
    except ClientError as error:
        said = f"AWS rechazó {error.operation_name}: {error.response['Error'].get('Message', error)}"
        raise Problem(f"{said} {_CURES.get(error_code(error), '')}".strip()) from None
    except (BotoCoreError, ResponseParserError) as error:
        raise Problem(f"No pude hablar con AWS: {shorten(str(error), 300)}") from None


class Account:
    """Use it inside `explaining`."""

    def __init__(self, settings: Settings, region: str | None = None) -> None:
        self.settings = settings.replace(AWS_REGION=region) if region else settings
        self.clients = Clients(self.settings)
        self.region: str = self.clients("sts").meta.region_name or ""
        if self.region in ("", "aws-global"):
            raise Problem("Falta la región de AWS. Ponla en AWS_REGION, o al desplegar usa --region us-east-1 u otra.")
        identity = self.clients("sts").get_caller_identity()
        self.id: str = identity["Account"]
        self.caller: str = identity["Arn"]

    def stack(self, name: str) -> Stack | None:
        try:
            (found,) = self.clients("cloudformation").describe_stacks(StackName=name)["Stacks"]
        except ClientError as error:
            if "does not exist" in str(error):
                return None
            raise
        parameters = {entry["ParameterKey"]: entry["ParameterValue"] for entry in found.get("Parameters", [])}
        outputs = {entry["OutputKey"]: entry["OutputValue"] for entry in found.get("Outputs", [])}
        return Stack(name, found["StackStatus"], parameters, outputs)

    def stack_settings(self, stack: Stack) -> dict[str, str]:
        """What any process needs in order to find the stack's data."""
        endpoint = self.settings.variables.get("AWS_ENDPOINT_URL")
        return {
            "HOUDI_STACK": stack.name,
            "HOUDI_BUCKET": stack.outputs["Bucket"],
            "HOUDI_QUEUE_URL_PREFIX": stack.outputs["QueueUrlPrefix"],
            "AWS_REGION": self.region,
            **({"AWS_ENDPOINT_URL": endpoint} if endpoint else {}),
        }

    def brain(self, stack: Stack) -> Services:
        """With the settings that the stack's functions have, rather than this machine's."""
        own = {**self.stack_settings(stack), "HOUDI_RUNNER_NAME": stack.parameters["RunnerName"]}
        settings = Settings({**self.parameters(stack.name), **own})
        return app.build(settings, aws.ports_on(self.clients, settings), catalog=catalog)

    def delete_stack(self, name: str) -> None:
        stacks = self.clients("cloudformation")
        stacks.delete_stack(StackName=name)
        stacks.get_waiter("stack_delete_complete").wait(StackName=name, WaiterConfig={"Delay": 5})

    def parameters(self, stack: str) -> dict[str, str]:
        path = parameter_path(stack)
        pages = self.clients("ssm").get_paginator("get_parameters_by_path").paginate(Path=path, WithDecryption=True)
        return {
            found["Name"].removeprefix(f"{path}/"): found["Value"] for page in pages for found in page["Parameters"]
        }

    def put_parameter(self, stack: str, name: str, value: str) -> None:
        self.clients("ssm").put_parameter(
            Name=f"{parameter_path(stack)}/{name}", Value=value, Type="SecureString", Overwrite=True
        )

    def delete_parameter(self, stack: str, name: str) -> None:
        self.clients("ssm").delete_parameter(Name=f"{parameter_path(stack)}/{name}")

    def access_keys(self, user: str) -> list[str]:
        try:
            keys = self.clients("iam").list_access_keys(UserName=user)["AccessKeyMetadata"]
        except ClientError as error:
            if error_code(error) == "NoSuchEntity":
                return []
            raise
        return [key["AccessKeyId"] for key in keys]

    def new_access_key(self, user: str) -> dict[str, str]:
        key = self.clients("iam").create_access_key(UserName=user)["AccessKey"]
        return {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}

    def delete_access_keys(self, user: str, *, keep: str = "") -> None:
        for key in set(self.access_keys(user)) - {keep}:
            self.clients("iam").delete_access_key(UserName=user, AccessKeyId=key)

    def bucket_of(self, stack: str) -> str:
        return f"{stack}-{self.id}-{self.region}"

    def has_table(self, stack: str) -> bool:
        try:
            self.clients.dynamodb.describe_table(TableName=stack)
        except self.clients.dynamodb.exceptions.ResourceNotFoundException:
            return False
        return True

    def has_bucket(self, stack: str) -> bool:
        try:
            self.clients.s3.head_bucket(Bucket=self.bucket_of(stack), ExpectedBucketOwner=self.id)
        except ClientError as error:
            if error_code(error) in ("404", "NoSuchBucket"):
                return False
            raise
        return True

    def delete_data(self, stack: str) -> None:
        """The bucket goes last: its name is what shows that a table of this name is Houdi's."""
        s3, bucket = self.clients.s3, self.bucket_of(stack)
        for name in self.parameters(stack):
            self.delete_parameter(stack, name)
        if not self.has_bucket(stack):
            return
        if self.has_table(stack):
            self.clients.dynamodb.delete_table(TableName=stack)
        for page in s3.get_paginator("list_objects_v2").paginate(Bucket=bucket):
            if blobs := page.get("Contents"):
                s3.delete_objects(Bucket=bucket, Delete={"Objects": [{"Key": blob["Key"]} for blob in blobs]})
        s3.delete_bucket(Bucket=bucket)
