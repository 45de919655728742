"""boto3 clients, each made on first use, and the one place where their errors become ours."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ProfileNotFound
from botocore.session import Session

from houdi_common.ports import Unavailable
from houdi_common.settings import BadSetting, Settings

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_sqs import SQSClient

# The read timeout outlasts a 20-second long poll. botocore's retries are the only layer for these calls.
_CONFIG = Config(
    connect_timeout=3, read_timeout=25, retries={"mode": "standard", "total_max_attempts": 3}, max_pool_connections=32
)


class Clients:
    """Credentials come from the settings, so a `.env` can hold them, or else from boto3's usual places."""

    def __init__(self, settings: Settings) -> None:
        given = settings.variables.get
        profile = given("AWS_PROFILE") or given("AWS_DEFAULT_PROFILE")
        try:
            self._session = boto3.Session(
                aws_access_key_id=given("AWS_ACCESS_KEY_ID"),
                aws_secret_access_key=given("AWS_SECRET_ACCESS_KEY"),
                aws_session_token=given("AWS_SESSION_TOKEN"),
                region_name=given("AWS_REGION") or given("AWS_DEFAULT_REGION"),
                profile_name=profile,
                # Left to read the environment itself, botocore takes an empty AWS_PROFILE for a profile's name.
                botocore_session=Session(session_vars={"profile": (None, None, None, None)}),
            )
        except ProfileNotFound:
            raise BadSetting(f"El perfil de AWS «{profile}» no existe. Revisa AWS_PROFILE.") from None
        self._endpoint = given("AWS_ENDPOINT_URL")
        self._made: dict[str, Any] = {}
        self._lock = threading.Lock()  # Clients are safe to share between threads; making them is not.

    def __call__(self, service: str) -> Any:
        with self._lock:
            if service not in self._made:
                config = _CONFIG.merge(self._for_links()) if service == "s3" else _CONFIG
                self._made[service] = self._session.client(
                    cast(Any, service), endpoint_url=self._endpoint, config=config
                )
            return self._made[service]

    def _for_links(self) -> Config:
        """Left to choose, botocore signs for S3's global host, which redirects or refuses outside us-east-1."""
        return Config(signature_version="s3v4", s3={"addressing_style": "path" if self._endpoint else "virtual"})

    @property
    def dynamodb(self) -> "DynamoDBClient":
        return cast("DynamoDBClient", self("dynamodb"))

    @property
    def sqs(self) -> "SQSClient":
        return cast("SQSClient", self("sqs"))

    @property
    def s3(self) -> "S3Client":
        return cast("S3Client", self("s3"))


def error_code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def reaching_aws() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Unavailable(str(error)) from error
