"""The name, the mark and the landing page."""

import struct
import tomllib

import pytest
from mcp.types import SERVER_INFO_META_KEY
from selectolax.lexbor import LexborHTMLParser

from app import about
from tests.support.server import ROOT, TOKEN, greeting, http_client, post, serving


def test_the_greeting_says_who_we_are_and_its_icons_are_served_at_their_sizes(server):
    result = post(server, greeting()).json()["result"]
    info = result["serverInfo"]
    assert (info["title"], info["description"]) == (about.TITLE, about.DESCRIPTION)
    assert result["instructions"] == about.INSTRUCTIONS
    assert {icon["mimeType"] for icon in info["icons"]} == {"image/png", "image/svg+xml"}
    for icon in info["icons"]:
        assert icon["src"].startswith(f"{server.origin}/")
        response = server.http.get(icon["src"])
        assert response.headers["content-type"] == icon["mimeType"]
        if icon["mimeType"] == "image/png":
            assert icon["sizes"] == ["{}x{}".format(*struct.unpack(">II", response.content[16:24]))]


@pytest.mark.anyio
async def test_the_newest_protocol_names_the_icons_once_and_not_with_every_result(server):
    async with http_client(server.url) as client:
        assert client.server_info.icons
        assert "icons" not in (await client.call_tool("start", {})).meta[SERVER_INFO_META_KEY]


def test_the_favicon_has_several_sizes(server):
    icon = server.http.get("/favicon.ico").content
    _, kind, count = struct.unpack("<HHH", icon[:6])
    assert kind == 1
    assert {16, 32, 48} <= {icon[6 + 16 * entry] for entry in range(count)}


def test_the_package_has_the_same_name_and_description():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (project["name"], project["description"]) == (about.NAME, about.DESCRIPTION)


def test_a_browser_at_the_root_learns_how_to_connect_but_no_secret(tmp_path):
    with serving(tmp_path, BRAINLLM_OWNER_PASSWORD="a long enough password") as server:
        response = server.http.get("/", headers={"Accept": "text/html"})
        page = LexborHTMLParser(response.text)
        assert f"Paste {server.url} as its URL" in page.text()
        assert "claude mcp add" in page.text()
        assert TOKEN not in response.text
        assert "long enough" not in response.text
        for element in page.css("link, img"):
            assert server.http.get(element.attributes.get("href") or element.attributes["src"]).is_success


@pytest.mark.parametrize("header", [{"Accept": "text/event-stream"}, {"Mcp-Protocol-Version": "2025-11-25"}])
def test_an_mcp_client_at_the_root_is_challenged_instead(server, header):
    assert server.http.get("/", headers=header).status_code == 401
