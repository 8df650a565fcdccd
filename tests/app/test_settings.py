from zoneinfo import ZoneInfo

import pytest

from app.settings import SettingsError, load_settings
from auth.credentials import FILE_NAME, create_credentials


@pytest.fixture
def load(tmp_path):
    return lambda env_file=None, **values: load_settings(
        env_file, {"BRAINLLM_DATA_DIR": str(tmp_path), **values}
    )


def test_the_environment_wins_over_the_env_file_which_wins_over_the_data_directory(load, tmp_path):
    (tmp_path / ".env").write_text("PORT=1\nBRAINLLM_MODE=lean\nBRAINLLM_TZ=Asia/Tokyo", encoding="utf-8")
    (tmp_path / "chosen").write_text("PORT=2\nBRAINLLM_MODE=core", encoding="utf-8")
    settings = load(tmp_path / "chosen", PORT="3", BRAINLLM_MODE="")
    assert (settings.port, settings.mode, settings.zone) == (3, "core", ZoneInfo("Asia/Tokyo"))


def test_a_file_from_notepad_and_a_password_with_dollars_are_read_as_written(load, tmp_path):
    (tmp_path / ".env").write_bytes("BRAINLLM_OWNER_PASSWORD=pä${HOME}ss\r\n".encode("utf-8-sig"))
    assert load().owner_password == "pä${HOME}ss"


def test_the_data_directory_has_an_order_of_defaults(tmp_path):
    values = {"RAILWAY_VOLUME_MOUNT_PATH": str(tmp_path / "volume")}
    assert load_settings(environ=values).data_dir == tmp_path / "volume"
    values["BRAINLLM_CONFIG"] = str(tmp_path / "config" / "brainllm.json")
    assert load_settings(environ=values).data_dir == tmp_path / "config"
    values["BRAINLLM_DATA_DIR"] = str(tmp_path / "chosen")
    assert load_settings(environ=values).data_dir == tmp_path / "chosen"


def test_stored_credentials_fill_in_only_what_is_unset(load, tmp_path):
    stored = create_credentials(tmp_path)
    settings = load(MCP_AUTH_TOKEN="mine")
    assert (settings.auth_token, settings.owner_password) == ("mine", stored.owner_password)
    assert stored.owner_password not in repr(settings)


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "token": ""}', '{"version": 99}'])
def test_unreadable_credentials_are_an_error_and_never_an_open_door(load, tmp_path, content):
    (tmp_path / FILE_NAME).write_text(content, encoding="utf-8")
    with pytest.raises(SettingsError, match=FILE_NAME):
        load(BRAINLLM_ALLOW_UNAUTHENTICATED_HTTP="true")


@pytest.mark.parametrize("given", ["https://Brain.Example:443/", "https://brain.example/mcp/"])
def test_the_public_url_becomes_an_origin(load, given):
    assert load(BRAINLLM_PUBLIC_URL=given).public_url == "https://brain.example"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BRAINLLM_TZ", "Europe"),
        ("BRAINLLM_TZ", "../../etc/passwd"),
        ("BRAINLLM_TZ", "x" * 300),
        ("BRAINLLM_MODE", "fast"),
        ("PORT", "65536"),
        ("PORT", "http"),
        ("BRAINLLM_PUBLIC_URL", "brain.example"),
        ("BRAINLLM_PUBLIC_URL", "https://brain.example/notes"),
        ("BRAINLLM_ALLOWED_ORIGINS", "*"),
        ("BRAINLLM_ALLOWED_ORIGINS", "null"),
        ("BRAINLLM_ALLOWED_ORIGINS", "https://a.example,https://*.example"),
        ("BRAINLLM_TRUST_PROXY", "maybe"),
        ("BRAINLLM_RATE_LIMIT", "-1"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_value_is_named_with_what_would_do(load, name, value):
    with pytest.raises(SettingsError) as refusal:
        load(**{name: value})
    assert name in refusal.value.detail
    assert value in refusal.value.detail
    assert "plain text" not in refusal.value.hint


@pytest.mark.parametrize("name", ["MCP_AUTH_TOKEN", "BRAINLLM_OAUTH_SECRET"])
def test_a_bad_secret_is_not_repeated(load, name):
    with pytest.raises(SettingsError, match=name) as refusal:
        load(**{name: "sécret"})
    assert "sécret" not in f"{refusal.value.detail} {refusal.value.hint}"


def test_a_missing_env_file_is_an_error(load, tmp_path):
    with pytest.raises(SettingsError, match="cannot be read"):
        load(tmp_path / "absent")


TOTP = "BRAINLLM_OWNER_TOTP_SECRET"


@pytest.mark.parametrize(
    "line",
    [
        *(f'{TOTP}="SEED', f"{TOTP}='SEED", f'{TOTP}="SEED"x', f'export {TOTP}="SEED\nOTHER="x"'),
        *(f"{TOTP}: SEED", f"{TOTP}:SEED", f"{TOTP}:SEED==", f"{TOTP} SEED", f'"{TOTP}"=SEED'),
        *(f"set {TOTP}=SEED", f"  - {TOTP}=SEED", f"$env:{TOTP}=SEED", f"\ufeff{TOTP}=SEED"),
    ],
)
@pytest.mark.parametrize("name", [".env", "chosen"])
def test_a_setting_on_a_line_that_cannot_be_read_is_an_error(load, tmp_path, name, line):
    file = tmp_path / name
    file.write_bytes(f"PORT=1\r\n\r\n{line}\n".encode())
    with pytest.raises(SettingsError) as refusal:
        load(file if name == "chosen" else None)
    assert f"Line 3 of {file} names {TOTP}" in refusal.value.detail
    assert "SEED" not in f"{refusal.value.detail} {refusal.value.hint}"


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("OTHER", 'LAST="x"'), ("OTHER", 'LAST=x"'), ("BRAINLLM_OWNER_PASSWORD", 'LAST=x"')],
)
def test_a_quote_that_swallows_a_setting_is_an_error(load, tmp_path, opener, closer):
    (tmp_path / ".env").write_text(f'\n{opener}="open\n\n{TOTP}=SEED\n{closer}\n', encoding="utf-8")
    with pytest.raises(SettingsError, match=f"quote on line 2 .* {TOTP} on line 4") as refusal:
        load()
    assert "SEED" not in f"{refusal.value.detail} {refusal.value.hint}"


@pytest.mark.parametrize(
    "lines",
    [
        *("other: value", 'OTHER="open', "[a section]", "echo $PORT now", "DB_PORT: 5", "PORT.admin=5"),
        *('OTHER="a:\n  PORT: 5\n"', f'# {TOTP}: "old', f"; {TOTP}=old", "MCP_AUTH_TOKEN", "OTHER=a PORT=5"),
        *(
            "export PORT BRAINLLM_MODE",
            f"unset {TOTP}",
            f"REM {TOTP}=old",
            "Default PORT is 3000",
            "PORT: 3000",
        ),
        f'NOTE="see\n{TOTP} for more"',
    ],
)
def test_lines_that_set_no_safeguard_may_be_anything(load, tmp_path, lines):
    (tmp_path / ".env").write_text(f"{lines}\nexport {TOTP} = 'SEED' # mine\n", encoding="utf-8")
    settings = load()
    assert (settings.owner_totp_secret, settings.port) == ("SEED", None)
