"""Templates, styles and icons."""

from pathlib import Path

DIRECTORY = Path(__file__).parent
