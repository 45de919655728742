"""What botocore does by default, and real AWS would refuse."""

from urllib.parse import urlsplit

import pytest
from botocore.exceptions import LoginError

from houdi_common.aws.blobs import S3Blobs
from houdi_common.aws.clients import Clients
from houdi_common.settings import Settings


@pytest.mark.parametrize(
    ("variables", "host"),
    [
        ({"AWS_REGION": "sa-east-1"}, "datos.s3.sa-east-1.amazonaws.com"),
        ({"AWS_REGION": "mx-central-1"}, "datos.s3.mx-central-1.amazonaws.com"),
        ({"AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL": "http://localhost:4566"}, "localhost"),
    ],
)
def test_a_link_names_the_buckets_own_region(variables, host):
    link = S3Blobs(Clients(Settings(variables)), "datos").url("tmp/a", seconds=60)
    assert urlsplit(link).hostname == host


def test_a_profile_from_aws_login_gets_as_far_as_its_token(tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[profile yo]\nregion=us-east-1\nlogin_session=arn:aws:iam::123456789012:user/yo")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    with pytest.raises(LoginError, match="login"):
        Clients(Settings({"AWS_PROFILE": "yo"})).s3.generate_presigned_url("list_buckets")
