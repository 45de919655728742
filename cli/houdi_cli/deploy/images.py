"""The stack's images in ECR. SAM's repositories keep every one for ever, and each is billed."""

from collections.abc import Iterator
from typing import Any

from houdi_cli.deploy.account import Account

_IMAGES_PER_REQUEST = 100


def prune(account: Account, stack: str) -> int:
    """Deletes those that no version of any of its functions uses, and says how many they were."""
    in_use = set(_in_use(account, stack))
    ecr, deleted = account.clients("ecr"), 0
    for repository in {repository for repository, _ in in_use}:
        unused = [
            {"imageDigest": image["imageDigest"]}
            for image in _all(ecr, "describe_images", "imageDetails", repositoryName=repository)
            if in_use.isdisjoint((repository, name) for name in (image["imageDigest"], *image.get("imageTags", [])))
        ]
        for start in range(0, len(unused), _IMAGES_PER_REQUEST):
            batch = unused[start : start + _IMAGES_PER_REQUEST]
            deleted += len(ecr.batch_delete_image(repositoryName=repository, imageIds=batch)["imageIds"])
    return deleted


def _in_use(account: Account, stack: str) -> Iterator[tuple[str, str]]:
    """Each repository with a tag or a digest. A tag may have moved since Lambda resolved it, so both count."""
    functions = account.clients("lambda")
    for resource in account.clients("cloudformation").describe_stack_resources(StackName=stack)["StackResources"]:
        if resource["ResourceType"] == "AWS::Lambda::Function":
            name = resource["PhysicalResourceId"]
            for version in _all(functions, "list_versions_by_function", "Versions", FunctionName=name):
                code = functions.get_function(FunctionName=name, Qualifier=version["Version"])["Code"]
                for uri in (code["ImageUri"], code["ResolvedImageUri"]):
                    path = uri.partition("/")[2]
                    repository, _, reference = path.partition("@" if "@" in path else ":")
                    yield repository, reference


def _all(client: Any, operation: str, field: str, **arguments: str) -> list[Any]:
    return [entry for page in client.get_paginator(operation).paginate(**arguments) for entry in page[field]]
