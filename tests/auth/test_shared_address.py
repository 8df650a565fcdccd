"""Hosted clients share their addresses with strangers, and send their credentials in a form."""

import pytest

from tests.auth.harness import CALLBACK, PASSWORD, answer_of, authorization_query, exchange_form, ticket_of
from tests.support.server import serving

LIMIT = 6


def approved(server):
    """The form that exchanges a fresh code."""
    client_id = server.http.post("/register", json={"redirect_uris": [CALLBACK]}).json()["client_id"]
    ticket = ticket_of(server.http.get("/authorize", params=authorization_query(client_id)))
    answer = answer_of(server.http.post("/authorize", data={"ticket": ticket, "password": PASSWORD}))
    return exchange_form(client_id, answer["code"])


def refresh(server, form, token):
    fields = {"grant_type": "refresh_token", "client_id": form["client_id"], "refresh_token": token}
    return server.http.post("/token", data=fields)


@pytest.mark.parametrize("kind", ["refresh_token", "access_token"])
def test_strangers_cannot_block_an_exchange_a_refresh_or_a_revocation(tmp_path, kind):
    with serving(tmp_path, BRAINLLM_OWNER_PASSWORD=PASSWORD, BRAINLLM_ADDRESS_RATE_LIMIT=LIMIT) as server:
        form = approved(server)
        assert [refresh(server, form, "guess").status_code for _ in range(4)] == [400, 400, 400, 429]
        tokens = server.http.post("/token", data=form).json()
        tokens = refresh(server, form, tokens["refresh_token"]).json()
        revocation = {"client_id": form["client_id"], "token": tokens[kind]}
        assert [server.http.post("/revoke", data=revocation).status_code for _ in range(2)] == [200, 429]


def test_refreshes_have_a_limit_of_their_own(tmp_path):
    with serving(tmp_path, BRAINLLM_OWNER_PASSWORD=PASSWORD, BRAINLLM_RATE_LIMIT=2) as server:
        form = approved(server)
        token = server.http.post("/token", data=form).json()["refresh_token"]
        assert [refresh(server, form, token).status_code for _ in range(3)] == [200, 200, 429]


def test_a_form_that_cannot_be_read_is_still_explained(tmp_path):
    with serving(tmp_path, BRAINLLM_OWNER_PASSWORD=PASSWORD) as server:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        for content in (b"x" * 40_000, iter([b"x" * 20_000] * 2)):
            assert server.http.post("/token", content=content, headers=headers).status_code == 413
        assert "not a form" in server.http.post("/token", json={}).text
