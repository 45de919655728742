"""What all of Gmail's actions declare."""

from typing import Any

from houdi.features.gmail.availability import unavailable
from houdi.roster.people import Role

FOR_ADMINS: dict[str, Any] = {"domain": "gmail", "role": Role.ADMIN}
ON_THE_ACCOUNT: dict[str, Any] = {**FOR_ADMINS, "needs": unavailable, "working": "Consultando Gmail"}
"""What every action that reaches the account declares."""
