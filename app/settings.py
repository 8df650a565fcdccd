"""Every setting, read once at the entry point. docs/configuration.md is the reference."""

import os
import re
from collections.abc import Mapping
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from app.environment import SettingsError as SettingsError
from app.environment import absolute, layered, machine_zone
from app.origins import parse_origin
from auth.credentials import FILE_NAME, CredentialsError, read_credentials

if TYPE_CHECKING:
    from app.storage import Storage

Mode = Literal["core", "lean", "full"]

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000


def _setting(
    name: str, default: Any = None, *, expects: str = "", secret: bool = False, **limits: Any
) -> Any:
    return Field(default, validation_alias=name, description=expects, repr=not secret, **limits)


def _switch(name: str, default: bool = False) -> Any:
    return _setting(name, default, expects="true or false")


class Settings(BaseSettings):
    """Build one with `load_settings`. Constructed directly, it reads nothing but its arguments."""

    model_config = SettingsConfigDict(frozen=True, extra="ignore", validate_by_name=True, case_sensitive=True)

    # With SQLite it belongs on a local disk: its locks are not reliable on network or synced folders.
    data_dir: Annotated[Path, Field(validation_alias="BRAINLLM_DATA_DIR")]
    config_path: Path | None = _setting("BRAINLLM_CONFIG")
    timezone: ZoneInfo | None = _setting("BRAINLLM_TZ", expects="an IANA time zone, such as Europe/Berlin")
    mode: Mode = _setting("BRAINLLM_MODE", "core", expects="core, lean or full")
    deletion_catchup_days: int | None = _setting(
        "BRAINLLM_DELETION_CATCHUP_DAYS", expects="a number of days from 1 to 36500", ge=1, le=36500
    )
    conversation_days: int | None = _setting(
        "BRAINLLM_CONVERSATION_DAYS",
        expects="a number of days from 1 to 36500, or leave it unset to keep conversations for good",
        ge=1,
        le=36500,
    )
    embedding_model: str | None = _setting("BRAINLLM_EMBEDDING_MODEL")
    reranking_model: str | None = _setting("BRAINLLM_RERANKING_MODEL")

    database_url: str | None = _setting("BRAINLLM_DATABASE_URL", secret=True)
    database_connections: int | None = _setting(
        "BRAINLLM_DATABASE_CONNECTIONS", expects="a number from 4 to 1000", ge=4, le=1000
    )

    trilium_url: str | None = _setting(
        "TRILIUM_BASE_URL",
        expects="Trilium's address with no password in it, such as http://localhost:8080",
        secret=True,
    )
    trilium_token: str | None = _setting(
        "TRILIUM_ETAPI_TOKEN",
        expects="a token from Trilium's Options, ETAPI",
        secret=True,
        pattern=r"^[ -~]+$",
    )
    trilium_password: str | None = _setting("TRILIUM_PASSWORD", secret=True)

    vault_dir: Path | None = _setting("BRAINLLM_VAULT_DIR")
    vault_private: bool = _switch("BRAINLLM_VAULT_PRIVATE")
    git_remote: str | None = _setting(
        "BRAINLLM_GIT_REMOTE",
        expects="a Git address with no password in it; a token goes in BRAINLLM_GIT_TOKEN",
        secret=True,
    )
    git_token: str | None = _setting(
        "BRAINLLM_GIT_TOKEN", expects="printable ASCII", secret=True, pattern=r"^[ -~]+$"
    )
    git_ssh_key: str | None = _setting("BRAINLLM_GIT_SSH_KEY", secret=True)
    git_known_hosts: str | None = _setting("BRAINLLM_GIT_KNOWN_HOSTS")

    backup_url: str | None = _setting("BRAINLLM_BACKUP_URL", secret=True)
    backup_key: str | None = _setting(
        "BRAINLLM_BACKUP_KEY",
        expects="the public key from `brainllm backup-key`, which starts with age1. "
        "The secret one, AGE-SECRET-KEY-1…, must stay off the server",
        secret=True,  # it may be the wrong half
        pattern=r"^age1[a-z0-9]{58}$",
    )
    backup_minutes: float = _setting(
        "BRAINLLM_BACKUP_MINUTES", 15, expects="a number of minutes from 0.05 to 1440", ge=0.05, le=1440
    )
    backup_secret_key: str | None = _setting("BRAINLLM_BACKUP_SECRET_KEY", secret=True)
    restore: str | None = _setting("BRAINLLM_RESTORE")
    # Other programs use these too, so they are checked only when a bucket is named.
    aws_key_id: str | None = _setting("AWS_ACCESS_KEY_ID", secret=True)
    aws_secret: str | None = _setting("AWS_SECRET_ACCESS_KEY", secret=True)
    aws_session_token: str | None = _setting("AWS_SESSION_TOKEN", secret=True)
    aws_endpoint: str | None = _setting("AWS_ENDPOINT_URL", secret=True)
    aws_s3_endpoint: str | None = _setting("AWS_ENDPOINT_URL_S3", secret=True)
    aws_region: str | None = _setting("AWS_REGION")
    aws_default_region: str | None = _setting("AWS_DEFAULT_REGION")

    host: str | None = _setting("BRAINLLM_HOST")
    port: int | None = _setting("PORT", expects="a port number up to 65535", ge=0, le=65535)
    public_url: str | None = _setting(
        "BRAINLLM_PUBLIC_URL",
        expects="the server's address without a path, such as https://brain.example.com",
    )
    allowed_origins: tuple[str, ...] = _setting(
        "BRAINLLM_ALLOWED_ORIGINS",
        (),
        expects="exact origins separated by commas, such as https://app.example.com; no wildcards or paths",
    )
    trust_proxy: bool = _switch("BRAINLLM_TRUST_PROXY")
    rate_limit: int = _setting(
        "BRAINLLM_RATE_LIMIT", 6000, expects="a number of requests a minute, or 0 for no limit", ge=0
    )
    # Higher than a credential's, because many users of hosted Claude share an address.
    address_rate_limit: int = _setting(
        "BRAINLLM_ADDRESS_RATE_LIMIT", 24000, expects="a number of requests a minute, or 0 for no limit", ge=0
    )

    auth_token: str | None = _setting(
        "MCP_AUTH_TOKEN",
        expects="printable ASCII, which a header can carry",
        secret=True,
        pattern=r"^[ -~]+$",
    )
    allow_unauthenticated_http: bool = _switch("BRAINLLM_ALLOW_UNAUTHENTICATED_HTTP")
    owner_password: str | None = _setting("BRAINLLM_OWNER_PASSWORD", secret=True)
    owner_totp_secret: str | None = _setting("BRAINLLM_OWNER_TOTP_SECRET", secret=True)
    oauth_secret: str | None = _setting(
        "BRAINLLM_OAUTH_SECRET",
        expects="a random string of 32 characters or more",
        secret=True,
        min_length=32,
    )
    oauth_access_seconds: int = _setting(
        "BRAINLLM_OAUTH_ACCESS_SECONDS",
        3600,
        expects="a number of seconds from 1 to 31536000",
        ge=1,
        le=31536000,
    )
    oauth_cimd: bool = _switch("BRAINLLM_OAUTH_CIMD", True)

    railway_environment: str | None = _setting("RAILWAY_ENVIRONMENT_ID")
    railway_volume: Path | None = _setting("RAILWAY_VOLUME_MOUNT_PATH")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # Which .env to read depends on the other sources, so `read_settings` layers them.
        return (init_settings,)

    @field_validator("mode", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("timezone", mode="before")
    @classmethod
    def _known_zone(cls, value: object) -> object:
        try:
            return ZoneInfo(value) if isinstance(value, str) else value
        except (ZoneInfoNotFoundError, OSError) as error:
            raise ValueError("unknown time zone") from error

    @field_validator("public_url")
    @classmethod
    def _web_origin(cls, value: str | None) -> str | None:
        if value is None:
            return None
        # People paste the connector's URL; its origin is what they mean.
        origin = parse_origin(value.rstrip("/").removesuffix("/mcp"))
        if origin is None or not origin.startswith(("http://", "https://")):
            raise ValueError("not a web origin")
        return origin

    @field_validator("trilium_url")
    @classmethod
    def _web_address(cls, value: str | None) -> str | None:
        if value is None:
            return None
        parts = urlsplit(value)
        origin = parse_origin(f"{parts.scheme}://{parts.netloc}")
        if origin is None or parts.scheme not in ("http", "https") or parts.query or not value.isprintable():
            raise ValueError("not a web address")
        return origin + parts.path.rstrip("/").removesuffix("/etapi")

    @field_validator("git_remote")
    @classmethod
    def _without_credentials(cls, value: str | None) -> str | None:
        # Git would show them in its arguments and its messages.
        if value and (re.match(r"https?://[^/]*@|\w+://[^/@]*:[^/]*@", value) or not value.isprintable()):
            raise ValueError("holds a credential")
        return value

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _exact_origins(cls, value: Any) -> list[str | None]:
        entries = value.replace(",", " ").split() if isinstance(value, str) else value
        return [parse_origin(entry.removesuffix("/")) for entry in entries]

    @property
    def zone(self) -> tzinfo:
        """The time zone that dates follow."""
        return self.timezone or machine_zone()

    @property
    def storage(self) -> "Storage":
        """Where the brains and the sign-in store are kept."""
        from app.storage import chosen

        return chosen(self.data_dir, self.database_url, self.database_connections)

    @property
    def serve_address(self) -> tuple[str, int]:
        """Where `brainllm serve` listens when its flags say nothing."""
        return self.host or DEFAULT_HOST, DEFAULT_PORT if self.port is None else self.port

    @property
    def has_credential(self) -> bool:
        return self.auth_token is not None or self.owner_password is not None


_FIELDS = {str(field.validation_alias): field for field in Settings.model_fields.values()}
NAMES = frozenset({*_FIELDS, "RAILWAY_PUBLIC_DOMAIN"})


def load_settings(env_file: Path | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    """The settings, with the credentials from `brainllm init` filling in for unset ones."""
    return with_stored_credentials(read_settings(env_file, environ))


def given_values(env_file: Path | None = None, environ: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The environment over `env_file` over `.env` in the data directory. Misspelt names are kept."""
    values = layered(env_file, environ)
    return {name: value for name, value in values.items() if name in NAMES or name.startswith("BRAINLLM_")}


def read_settings(env_file: Path | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    values = given_values(env_file, environ)
    for name in values.keys() & {"BRAINLLM_CONFIG", "BRAINLLM_VAULT_DIR"}:
        values[name] = str(absolute(values[name]))
    if domain := values.get("RAILWAY_PUBLIC_DOMAIN"):
        values.setdefault("BRAINLLM_PUBLIC_URL", f"https://{domain}")
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        # pydantic's own message repeats the input, secrets included.
        raise _explain(str(error.errors()[0]["loc"][0]), values) from None
    _refuse_contradictions(settings)
    return settings


def _refuse_contradictions(settings: Settings) -> None:
    if settings.mode == "full" and not settings.trilium_url:
        raise SettingsError(
            "BRAINLLM_MODE=full adds tools that act on Trilium, and TRILIUM_BASE_URL is not set.",
            "Set TRILIUM_BASE_URL, or use BRAINLLM_MODE=core.",
        )
    if settings.database_url and settings.trilium_url:
        raise SettingsError(
            "Trilium cannot be used with PostgreSQL: the copy of a brain in Trilium, and the writes that wait for it, "
            "belong to one machine.",
            "Unset TRILIUM_BASE_URL or BRAINLLM_DATABASE_URL. To leave Trilium, run `brainllm sync --detach` first.",
        )
    if settings.database_url and settings.vault_dir:
        raise SettingsError(
            "The live vault cannot be used with PostgreSQL: its folder, and the edits that wait in it, belong to "
            "one machine.",
            "Unset BRAINLLM_VAULT_DIR. `brainllm export` writes the same files, and `brainllm import` reads them.",
        )
    if settings.backup_url and not settings.backup_key:
        raise SettingsError(
            "BRAINLLM_BACKUP_URL needs a key, since copies never leave the machine unencrypted.",
            "Run `brainllm backup-key FILE` on your own computer, and set BRAINLLM_BACKUP_KEY to what it prints.",
        )
    if settings.restore and not settings.backup_url:
        raise SettingsError("BRAINLLM_RESTORE needs copies.", "Set BRAINLLM_BACKUP_URL to their address.")
    if settings.git_remote and not settings.vault_dir:
        raise SettingsError(
            "BRAINLLM_GIT_REMOTE needs a vault.", "Set BRAINLLM_VAULT_DIR to an empty folder."
        )
    if settings.git_known_hosts and not settings.git_ssh_key:
        raise SettingsError(
            "BRAINLLM_GIT_KNOWN_HOSTS is used only with BRAINLLM_GIT_SSH_KEY.",
            "Set the key too, or put the host in ~/.ssh/known_hosts.",
        )
    if settings.vault_dir and settings.data_dir.resolve().is_relative_to(settings.vault_dir.resolve()):
        raise SettingsError(
            "The data directory lies in the vault, so its credentials would be committed.",
            "Give BRAINLLM_VAULT_DIR a folder of its own.",
        )


def with_stored_credentials(settings: Settings) -> Settings:
    """Not with PostgreSQL, whose replicas would each have credentials of their own."""
    if settings.database_url:
        return settings
    try:
        stored = read_credentials(settings.data_dir)
    except CredentialsError as error:
        raise SettingsError(
            str(error),
            f"Repair or restore {FILE_NAME}, or delete it and run `brainllm init` for new credentials.",
        ) from error
    if stored is None:
        return settings
    return settings.model_copy(
        update={
            "auth_token": settings.auth_token or stored.token,
            "owner_password": settings.owner_password or stored.owner_password,
        }
    )


def _explain(name: str, values: Mapping[str, str]) -> SettingsError:
    field = _FIELDS[name]
    shown = f" ({values[name]!r})" if field.repr else ""
    return SettingsError(f"{name} is not valid{shown}.", f"Set it to {field.description or 'plain text'}.")
