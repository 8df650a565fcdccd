"""Evident secrets. A note is read back into every later conversation, so it is no place for one."""

import re

from brain.errors import BrainError

# A literal that must be present, for speed; then the shape.
_SHAPES = (
    ("a private key", "PRIVATE KEY", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"),
    ("an AWS access key", "IA", r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("a GitHub token", "gh", r"\bgh[pousr]_[A-Za-z0-9]{36}"),
    ("a GitHub token", "github_pat_", r"\bgithub_pat_\w{40}"),
    ("a GitLab token", "glpat-", r"\bglpat-[\w-]{20}"),
    ("an API key", "sk-", r"\bsk-(?:(?:ant|proj|svcacct)-(?=[\w-]{0,40}\d)[\w-]{24}|[A-Za-z0-9]{32})"),
    ("a Stripe key", "k_live_", r"\b[sr]k_live_[A-Za-z0-9]{20}"),
    ("a Slack token", "xox", r"\bxox[abeprs]-\d{6,16}-[A-Za-z0-9-]{10}"),
    ("a Google API key", "AIza", r"\bAIza[\w-]{35}"),
    ("an npm token", "npm_", r"\bnpm_[A-Za-z0-9]{36}"),
    ("a PyPI token", "pypi-Ag", r"\bpypi-Ag[\w-]{50}"),
    ("a Hugging Face token", "hf_", r"\bhf_[A-Za-z0-9]{34}"),
    ("a signed token", "eyJ", r"(?<![\w-])eyJ[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.[\w-]{20}"),
)


def redacted(text: str) -> tuple[str, int]:
    """For text that is kept whatever it holds. Also gives the number of secrets."""
    total = 0
    for name, literal, shape in _SHAPES:
        if literal in text:
            text, found = re.subn(rf"{shape}[\w-]*", f"[redacted: {name}]", text)
            total += found
    return text, total


def refuse_secrets(*texts: str | None) -> None:
    for text in filter(None, texts):
        for name, literal, shape in _SHAPES:
            if literal in text and re.search(shape, text):
                raise BrainError(
                    "secret_detected",
                    f"The text seems to hold {name}. Nothing was saved.",
                    "Leave it out, or say where it is kept. If it is harmless, repeat with allowSecrets=true.",
                )
