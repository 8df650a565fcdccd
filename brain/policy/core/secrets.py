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


_KEY_LINE = r"(?:\s|\\[rn]|[\"'>+,])++(?:[A-Za-z0-9+/=]{16,}+|[\w-]++: [^\n\\]{1,80}+)"
_KEY_BODY = rf"(?:(?!-----BEGIN )[\s\S]){{0,16000}}?-----END [A-Z ]{{1,40}}-----|(?:{_KEY_LINE})*+"
_LITERAL = r"(?![$<{%*])[^\s\"'`\\,;()\[\]]{6,}+(?![(\[])"  # not a variable, a placeholder or a call
_RANDOM = rf"(?=[^\s\"'`]{{8}})(?=[^\s\"'`]{{0,80}}?\d){_LITERAL}"
_SETS = r"\\?[\"']?[ \t]{0,8}[=:][ \t]{0,8}\\?[\"']?"
_NAMES = ("password", "passwd", "passphrase", "secret", "token")
_SIGNS = {"IA": "a[ks]ia", "gh": "gh._"}  # where the literal is in most texts once it is in lower case
_KEY_NAMES = "(?:api|access|secret|private)[_-]?key"

# Chats hold pasted logs and settings, and nobody is there to be asked, so more is redacted than a note is refused
# for. A pattern that the text must hold in lower case, for speed; then the shape, whose first group is kept.
_REDACTED = (
    ("a private key", "private key", rf"(){_SHAPES[0][2]}(?:{_KEY_BODY})"),
    *(
        (name, _SIGNS.get(literal, literal.lower()), rf"(){shape}[\w-]*")
        for name, literal, shape in _SHAPES[1:]
    ),
    ("a BrainLLM token", "brainllm_", r"()\bbrainllm_[\w-]{43}(?![\w-])"),
    ("a password", "://", r"(://[^\s/:@]{0,100}:)(?![$<{\[*])[^\s/]{3,200}(?=@[\w\[])"),
    ("a credential", "authorization", r"(?i)(authorization\W{1,6}(?:bearer|basic|token) )[\w.~+/=-]{12,}"),
    ("a credential", "bearer ", rf"(Bearer )(?=\S{{20}}){_RANDOM}"),
    ("a webhook's key", "hooks.slack", r"(hooks\.slack\.com/services/)[\w/]{20,}"),
    ("a password", "password ", rf"([Pp]assword (?:for [^\n.]{{1,40}}? )?is:? [\"'`]?){_RANDOM}"),
    ("a secret", f"key{_SETS}", rf"(?i)({_KEY_NAMES}{_SETS}){_RANDOM}"),
    *(("a secret", name + _SETS, rf"(?i)({name}{_SETS}){_RANDOM}") for name in _NAMES),
    *(("a secret", f"{name}=", rf"({name.upper()}=[\"']?){_LITERAL}") for name in (*_NAMES, "secret_key")),
)


def redacted(text: str) -> tuple[str, int]:
    """For text that is kept whatever it holds. Also gives the number of secrets."""
    total, lowered = 0, text.lower()
    for name, sign, shape in _REDACTED:
        if re.search(sign, lowered):
            text, found = re.subn(shape, rf"\1[redacted: {name}]", text)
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
