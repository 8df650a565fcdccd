"""How the hooks on this machine have fared."""

import time
from pathlib import Path

from app.doctor.findings import Findings, passed, warning
from app.hooks.failures import Failures


def check_hooks(data_dir: Path) -> Findings:
    failures = Failures(data_dir).every()
    for each in failures:
        yield warning(str(each), "Nothing needs to be done." if each.is_over else each.hint)
    runs = [file.stat().st_mtime for file in (data_dir / "hooks").glob("*.jsonl")]
    if runs and not failures:
        yield passed(f"The hooks last ran at {time.strftime('%Y-%m-%d %H:%M', time.localtime(max(runs)))}.")
