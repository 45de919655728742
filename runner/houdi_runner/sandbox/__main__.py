"""`python -m houdi_runner.sandbox`: succeeds where commands can be confined, and otherwise says why not."""

import sys
from contextlib import closing

from houdi_runner.sandbox.client import Sandbox

if __name__ == "__main__":
    with closing(Sandbox()) as sandbox:
        sys.exit(sandbox.why_unconfined())
