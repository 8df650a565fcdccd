"""Who is calling, and what they may do."""

from dataclasses import dataclass
from typing import Literal

Access = Literal["read", "write", "full"]


@dataclass(frozen=True)
class Rights:
    access: Access = "full"
    domains: frozenset[str] | None = None  # None means every domain.
    private: bool = True


@dataclass(frozen=True)
class Principal:
    """`id` comes from the credential and never changes. `name` is for people."""

    id: str
    name: str
    rights: Rights
