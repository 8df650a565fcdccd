import re
from datetime import timedelta

import pyotp
import pytest

from app import pages
from brain.caller import OWNER
from tests.support.server import BEARER, serving

SEED = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"


def every_route(owner):
    note = owner.note("Marker", "Marker.")
    for module in pages._MODULES:
        for method, path, *_ in module.PAGES:
            yield method, "/brain" + re.sub(r"\{\w+\}", note, path)


def test_no_page_opens_without_a_session_or_with_a_clients_token(owner):
    for method, path in every_route(owner):
        for headers in ({}, BEARER, {"Cookie": "brainllm_session=guess"}):
            response = owner.http.request(method, path, headers=headers, data={"sure": "1"})
            assert (
                response.status_code == (303 if method == "GET" else 401) and "Marker" not in response.text
            ), path


def test_every_form_needs_its_token_and_its_own_site(owner):
    owner.sign_in()
    routes = [path for method, path in every_route(owner) if method == "POST"]
    before = owner.home.read(OWNER, lambda view: view.log.last_change())
    for path in [*routes, "/brain/sign-out"]:
        assert owner.http.post(path, data={"csrf": "wrong", "sure": "1"}).status_code == 403, path
        for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Origin": "https://other.test"}):
            assert owner.http.post(path, data={"csrf": owner.csrf}, headers=headers).status_code == 403, path
    assert owner.home.read(OWNER, lambda view: view.log.last_change()) == before


@pytest.mark.parametrize("junk", ["", "\0", "９", "9" * 30, "-1", "<b>"])
def test_junk_in_any_field_is_no_server_error(owner, junk):
    owner.sign_in()
    names = (
        "offset version q around folder client changeId since kind title body domain note name access expires"
    )
    fields = {**dict.fromkeys(names.split(), junk), "csrf": owner.csrf}
    for method, path in every_route(owner):
        for given in (fields, fields | {"offset": "0", "version": "1", "changeId": "", "kind": "user"}):
            response = owner.http.request(method, path, **{"params" if method == "GET" else "data": given})
            assert response.status_code < 500 and "<b>" not in response.text, path


def test_the_cookie_is_guarded_and_signing_out_ends_it(owner):
    form = {
        "csrf": owner.token_on("/brain/sign-in"),
        "password": owner.password,
        "next": "//other.test/brain/",
    }
    assert owner.http.post("/brain/sign-in", data=form | {"csrf": ""}).status_code == 403
    response = owner.http.post("/brain/sign-in", data=form)
    cookie = response.headers["set-cookie"]
    assert response.headers["location"] == "/brain"
    assert all(
        part in cookie for part in ("HttpOnly", "SameSite=lax", f"Max-Age={timedelta(hours=12).seconds}")
    )
    owner.csrf = owner.token_on("/brain")
    owner.post("sign-out")
    assert owner.http.get("/brain", headers={"Cookie": cookie.partition(";")[0]}).status_code == 303
    assert "Typed words" in owner.post("new", body="Typed words").text


def test_sign_in_takes_the_code_and_backs_off(owner, tmp_path):
    settings = {"BRAINLLM_OWNER_PASSWORD": owner.password, "BRAINLLM_OWNER_TOTP_SECRET": SEED}
    with serving(tmp_path / "totp", **settings) as server:
        owner.http = server.http
        form = {
            "csrf": owner.token_on("/brain/sign-in"),
            "password": owner.password,
            "code": pyotp.TOTP(SEED).now(),
        }
        assert server.http.post("/brain/sign-in", data=form | {"code": ""}).status_code == 401
        assert server.http.post("/brain/sign-in", data=form).status_code == 303
        statuses = [server.http.post("/brain/sign-in", data=form).status_code for _ in range(12)]
        assert statuses[0] == 401 and statuses[-1] == 429


def test_with_no_password_there_are_no_pages(tmp_path):
    with serving(tmp_path) as server:
        response = server.http.get("/brain", headers=BEARER)
        assert response.status_code == 404 and "BRAINLLM_OWNER_PASSWORD" in response.text


def test_an_edit_leaves_other_blocks_byte_for_byte_and_a_record_only_grows(owner):
    kept = '<p style="color:red">Kept&nbsp;as is</p>'
    note = owner.sign_in().note("Tea", f"{kept}<p>Old</p>", format="html")
    before = owner.home.read(OWNER, lambda view: view.require(note))
    owner.post(f"notes/{note}/edit", title="Tea", body=owner.text(note).replace("\n", "\r\n"), version=1)
    assert owner.home.read(OWNER, lambda view: view.require(note)) == before
    owner.post(f"notes/{note}/edit", title="Teas", body=owner.text(note).replace("Old", "New"), version=1)
    after = owner.home.read(OWNER, lambda view: view.require(note))
    assert (
        after.title == "Teas"
        and after.content.split("<hr>")[1].split()
        == before.content.replace("Old", "New").split("<hr>")[1].split()
    )
    assert owner.agent("recall", query="previous teas")["results"][0]["passages"][-1].endswith("] Old")

    diary = owner.agent("diary", body="First.", identity="a · b · c")["noteId"]
    assert owner.post(f"notes/{diary}/edit", title="x", body="Gone.", version=1).status_code == 400
    owner.post(f"notes/{diary}/add", body="Second.")
    assert "First." in owner.text(diary) and "Second." in owner.text(diary)
