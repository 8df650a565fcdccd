import pytest

from auth.principal import Rights
from tests.auth.harness import CALLBACK, ORIGIN, PASSWORD, SEED, answer_of, html, ticket_of


def test_approval_is_a_303_with_code_state_and_issuer(site):
    redirect = site.submit(site.ask(site.new_client()))
    assert redirect.headers["location"].startswith(f"{CALLBACK}?")
    answer = answer_of(redirect)
    assert answer.pop("code")
    assert answer == {"state": "the state", "iss": ORIGIN}


def test_denial_needs_no_password_and_gives_no_code(site):
    answer = answer_of(site.submit(site.ask(site.new_client()), password="", decision="deny"))
    assert (answer["error"], answer["state"], answer["iss"]) == ("access_denied", "the state", ORIGIN)
    assert "code" not in answer


def test_headers_forbid_frames_and_scripts_yet_let_the_redirect_and_popup_work(site):
    headers = site.ask(site.new_client()).headers
    policy = headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "form-action" not in policy and "script-src" not in policy
    assert "cross-origin-opener-policy" not in headers
    assert headers["referrer-policy"] == "same-origin"
    assert (headers["x-frame-options"], headers["cache-control"]) == ("DENY", "no-store")


def test_the_page_names_the_client_and_its_return_address_as_text(site):
    name = '<script>alert(1)</script>"><img src=x>'
    page = html(site.start(seed=SEED).ask(site.new_client(client_name=name), state="<script>"))
    assert name in page.css_first("h1").text()
    assert "client.example" in page.css_first(".facts").text()
    assert not page.css("script, main img, .warning")
    assert page.css_first("[name=password]").attributes["autocomplete"] == "current-password"
    assert page.css_first("[name=code]").attributes["autocomplete"] == "one-time-code"


def test_a_loopback_client_may_change_its_port_and_draws_a_warning(site):
    client_id = site.new_client(redirect_uris=["http://127.0.0.1:33418/callback"])
    moved = "http://127.0.0.1:50123/callback"
    page = site.ask(client_id, redirect_uri=moved)
    assert "this device" in html(page).css_first(".warning").text()
    code = answer_of(site.submit(page))["code"]
    assert site.exchange(client_id, code, redirect_uri=moved).status_code == 200
    assert site.ask(client_id, redirect_uri="http://127.0.0.1:50123/other").status_code == 400


def test_an_unverified_redirect_is_never_followed(site):
    client_id = site.new_client()
    faults = [{}, {"response_type": "token"}, {"response_type": None}, {"code_challenge": None}]
    for uri in (
        "https://other.example/",
        f"{CALLBACK}/x",
        "https://client.example:8443/callback",
        "https://[x",
    ):
        for fault in faults:
            page = site.ask(client_id, redirect_uri=uri, **fault)
            assert (page.status_code, page.headers.get("location")) == (400, None), (uri, fault)
    for page in (
        site.ask("unknown"),
        site.ask(None),
        site.ask(client_id, redirect_uri=["https://other.example/", CALLBACK]),
        site.ask(client_id, state="x" * 9000),
    ):
        assert (page.status_code, page.headers.get("location")) == (400, None)


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
def test_a_faulty_request_goes_back_only_to_a_client_that_the_owner_has_approved(site, fault, error):
    client_id = site.new_client()
    page = site.ask(client_id, **fault)
    assert (page.status_code, page.headers.get("location")) == (400, None)
    assert "request is not valid" in page.text and "None" not in page.text
    site.approve(client_id)
    answer = answer_of(site.ask(client_id, **fault))
    assert (answer["error"], answer["state"], answer["iss"]) == (error, "the state", ORIGIN)


@pytest.mark.parametrize(
    ("uri", "status"),
    [
        ("http://127.0.0.1:50123/callback", 303),
        ("https://claude.ai/api/mcp/auth_callback", 303),
        ("https://claude.ai/elsewhere", 400),
        ("some-app://callback", 400),
    ],
)
def test_a_new_clients_fault_goes_back_only_to_loopback_or_claude(site, uri, status):
    client_id = site.new_client(redirect_uris=[uri])
    assert site.ask(client_id, redirect_uri=None, code_challenge=None).status_code == status


def test_a_document_earns_no_redirect_by_being_published_or_by_changing(site):
    url, added = "https://app.example/client.json", "https://other.example/"
    site.web.publish(url)
    assert site.ask(url, code_challenge=None).status_code == 400
    site.approve(url)
    site.web.publish(url, redirect_uris=[CALLBACK, added])
    assert site.start().ask(url, code_challenge=None).status_code == 303
    assert site.ask(url, redirect_uri=added, code_challenge=None).status_code == 400


def test_a_form_from_another_site_is_refused(site):
    page = site.ask(site.new_client())
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert site.submit(page, headers).status_code == 403
    assert site.submit(page, {"Origin": ORIGIN, "Sec-Fetch-Site": "same-origin"}).status_code == 303


def test_a_form_needs_a_fresh_ticket_from_this_server(site):
    tokens = site.connect()
    page = site.ask(tokens["client_id"])
    for ticket in ("", ticket_of(page)[:-4], tokens["access_token"], "é"):
        assert site.submit(page, ticket=ticket).status_code == 400
    assert site.caller(ticket_of(page)) is None
    site.clock.now += 3600
    assert site.submit(page).status_code == 400


def test_the_form_cannot_change_what_was_shown(site):
    redirect = site.submit(site.ask(site.new_client()), redirect_uri="https://other.example/")
    assert redirect.headers["location"].startswith(CALLBACK)


def test_a_form_survives_a_restart(site):
    page = site.ask(site.new_client())
    assert answer_of(site.start().submit(page))["code"]


def test_sign_in_over_plain_http_is_refused_with_the_fix(site):
    page = site.start(origin="http://brain.example").ask(site.new_client())
    assert page.status_code == 503
    assert "BRAINLLM_PUBLIC_URL" in page.text


def test_rights_default_to_everything(site):
    assert html(site.ask(site.new_client())).css_first("[name=access][checked]").attributes["value"] == "full"
    assert site.caller(site.connect()).rights == Rights("full", None, True)


def test_chosen_rights_reach_the_caller_as_slugs_and_outlive_a_refresh(site):
    tokens = site.connect(access="write", domains="Home Lab, C++ ,Café,", hide_private="on")
    chosen = Rights("write", frozenset({"home-lab", "c-plus-plus", "cafe"}), False)
    assert site.caller(tokens).rights == chosen
    assert site.caller(site.refresh(tokens).json()).rights == chosen


@pytest.mark.parametrize("choice", [{"access": "admin"}, {"domains": "???"}, {"domains": ","}])
def test_an_unusable_choice_grants_nothing_and_spares_the_one_time_code(site, choice):
    page = site.start(seed=SEED).ask(site.new_client())
    assert site.submit(page, code=site.code(), **choice).status_code == 400
    assert site.submit(page, code=site.code()).status_code == 303


def test_a_wrong_password_keeps_the_choices_and_not_the_password(site):
    domains = 'Work, "><b>'
    chosen = {"access": "read", "domains": domains, "hide_private": "on"}
    again = site.submit(site.ask(site.new_client()), password=f"{PASSWORD}!", **chosen)
    assert again.status_code == 401
    assert PASSWORD not in again.text
    page = html(again)
    assert page.css_first("[name=access][checked]").attributes["value"] == "read"
    assert page.css_first("details[open] [name=domains]").attributes["value"] == domains
    assert page.css_first("[name=hide_private][checked]")


def test_approving_twice_in_one_browser_needs_one_code_and_cuts_nobody_off(site):
    client_id = site.start(seed=SEED).new_client()
    form = {"once": "consent", "code": site.code()}
    first = answer_of(site.submit(site.ask(client_id), **form))
    site.clock.now += 5  # Back shows a new ticket.
    page = site.ask(client_id)
    second = answer_of(site.submit(page, **form))
    assert site.submit(page, **form, headers={"Cookie": "brainllm_consent=another"}).status_code == 401
    assert site.submit(site.ask(client_id, code_challenge="c" * 43), **form).status_code == 401
    tokens = site.exchange(client_id, second["code"]).json()
    assert first["state"] == second["state"] and first["code"] != second["code"]
    assert "is connected" in site.submit(page, **form).text and site.caller(tokens)
    assert site.submit(page, **form, access="read").status_code == 401
    assert site.exchange(client_id, second["code"]).status_code == 400 and site.caller(tokens) is None
