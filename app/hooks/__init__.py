"""`brainllm hook`: what a coding agent runs when a session starts, at each prompt and after each reply.

It starts afresh each time, so a module here imports inside a function whatever only some events need.
"""


def is_hook(arguments: list[str]) -> bool:
    """Whether a command line runs a hook. Help on one is left to the usual parser."""
    rest = arguments
    while rest and rest[0].startswith("--"):
        rest = rest[2 if rest[0] in ("--url", "--env-file") else 1 :]
    return rest[:1] == ["hook"] and "--help" not in arguments
