"""Checks of a setup. A check yields findings; a new one joins `local.CHECKS` or `local.BRAIN_CHECKS`."""
