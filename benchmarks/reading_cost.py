"""What reading one document costs. The capped process runs this, so it imports no more than the product does."""

import re
import resource
from pathlib import Path

from brain.extraction import reading


def cost(data: bytes, format: str) -> dict[str, float]:
    reading.read(data, format)
    usage, status = resource.getrusage(resource.RUSAGE_SELF), Path("/proc/self/status").read_text("ascii")
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024  # ru_maxrss would include the parent's
    return {"CPU s": usage.ru_utime + usage.ru_stime, "Peak MB": peak / 10**6}
