import pytest

from app.oauth import open_oauth
from app.settings import Settings
from tests.auth.harness import ORIGIN


@pytest.mark.parametrize(
    ("suffix", "resource"), [("", "/mcp"), ("/mcp", "/mcp"), ("/mcp/", "/mcp/"), ("/", "/"), ("/sse", "/sse")]
)
def test_resource_metadata_names_the_url_as_it_was_typed(site, suffix, resource):
    document = site.http.get(f"/.well-known/oauth-protected-resource{suffix}").json()
    assert document["resource"] == ORIGIN + resource
    assert document["authorization_servers"] == [ORIGIN]


@pytest.mark.parametrize("suffix", ["", "/mcp"])
def test_server_metadata_has_what_claude_looks_for(site, suffix):
    document = site.http.get(f"/.well-known/oauth-authorization-server{suffix}").json()
    assert document["issuer"] == ORIGIN
    assert document["code_challenge_methods_supported"] == ["S256"]
    assert document["client_id_metadata_document_supported"] is True
    assert document["authorization_response_iss_parameter_supported"] is True
    assert "none" in document["token_endpoint_auth_methods_supported"]
    endpoints = [
        document[f"{name}_endpoint"] for name in ("authorization", "token", "registration", "revocation")
    ]
    assert endpoints == [f"{ORIGIN}/{path}" for path in ("authorize", "token", "register", "revoke")]


def test_without_an_owner_password_there_is_no_server_and_no_store(tmp_path):
    assert open_oauth(Settings(data_dir=tmp_path, auth_token="token")) is None
    assert list(tmp_path.iterdir()) == []
