"""How the harness's commands end."""

import subprocess
import sys
from collections.abc import Callable
from typing import NoReturn

from .engine import Absent
from .workload import BenchError


def run_command(name: str, main: Callable[[], int]) -> NoReturn:
    """A failure whose message says enough, or Ctrl-C, gives no traceback."""
    try:
        sys.exit(main())
    except (Absent, BenchError, subprocess.CalledProcessError) as failure:
        sys.exit(f"{name}: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
