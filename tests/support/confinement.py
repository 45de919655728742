"""Telling a kernel that cannot confine from a Houdi that fails to."""

import ctypes

import pytest

_CREATE_RULESET, _ASK_VERSION = 444, 1


def require_confinement(runner):
    """The kernel is asked directly, so that no fault of ours can turn into a skip."""
    if ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, _ASK_VERSION) < 1:
        pytest.skip("this kernel has no Landlock")
    assert runner.machine.unconfined is None
