"""A domain's name is one domain wherever a grant is typed or shown."""

import re

import httpx
import pyotp
import pytest
from selectolax.lexbor import LexborHTMLParser

from app.oauth.domain_names import read_domains, read_option
from auth.errors import BadChoice
from auth.principal import Rights
from brain.policy.core.domains import subject_slug
from tests.app.pages.conftest import owning
from tests.auth.harness import CALLBACK, SEED, answer_of, authorization_query, exchange_form, ticket_of
from tests.support.browser import PHONE, button, check_every_look, double_tap
from tests.support.server import run_command


def titles(*names):
    return {subject_slug(name): name for name in names}


@pytest.mark.parametrize(
    ("existing", "typed", "meant"),
    [
        (["Health", "Health, Safety"], "health,safety", ["Health, Safety"]),
        (["Health", "Health, Safety"], "Work, Health, Safety, Health", ["Work", "Health, Safety", "Health"]),
        (["健康", "健康、安全"], "健康、安全", ["健康、安全"]),
        (["Health", "Safety", "Health, Safety"], "“Health, Safety”", ["Health, Safety"]),
        (["Health", "Safety", "Health, Safety"], '"Health", "Safety"', ["Health", "Safety"]),
        (["Health", "Safety", "Health, Safety"], "health-safety", ["Health, Safety"]),
        (["Health"], '"Health, Safety", Work', ["Health, Safety", "Work"]),
        (["Home Lab"], "Home,Lab", ["Home", "Lab"]),
        (["Say", 'Say, "hi"'], 'Say, "hi"', ['Say, "hi"']),
        (["A; B", "C/D", "🏠"], "A; B, C/D, 🏠", ["A; B", "C/D", "🏠"]),
    ],
)
def test_names_are_read_as_meant(existing, typed, meant):
    known, slugs = titles(*existing), set(titles(*meant))
    assert read_domains(typed, known) == slugs


@pytest.mark.parametrize("existing", [["A", "B", "A, B"], ["A, B", "B, C"], ["A, B", "A, B, C"]])
def test_two_readings_are_refused(existing):
    with pytest.raises(BadChoice) as refusal:
        read_domains("A, B, C", titles(*existing))
    assert "in quotes" in refusal.value.hint


def test_an_option_is_a_list_only_where_that_is_evident():
    assert read_option("a,b", {}) == read_option("A, B", titles("A", "B")) == {"a", "b"}
    with pytest.raises(BadChoice):
        read_option("Health, Safety", titles("Health"))


def add_domains(owner, *names):
    return [
        owner.agent("remember", kind="information", domain=name, title=name, body="Kettle.")["domainId"]
        for name in names
    ]


def found_with(owner, token):
    reply = owner.http.post(
        "/api/tools/recall", json={"query": "kettle"}, headers={"Authorization": f"Bearer {token}"}
    )
    return [each["title"] for each in reply.json()["results"]]


def saved_again(owner):
    """What Connections shows of the one client's domains, after which its form is saved as it stands."""
    form = LexborHTMLParser(owner.http.get("/brain/connections").text).css_first("details form")
    fields = {
        each.attributes["name"]: each.attributes.get("value") or ""
        for each in form.css("[type=hidden], [type=text], [checked]")
    }
    assert owner.http.post(form.attributes["action"], data=fields).status_code == 303
    return form.css_first("[name=domain][checked]").parent.text()


def test_the_command_grants_one_domain_and_connections_keeps_it(owner):
    add_domains(owner.sign_in(), "Health", "Health, Safety")
    made = run_command(
        owner.home.data_dir, "token", "create", "a", "--access=read", "--domain=Health, Safety"
    )
    assert found_with(owner, made.stdout.strip()) == ["Health, Safety"]
    add_domains(owner, "Safety")
    assert saved_again(owner) == "Health, Safety"
    assert found_with(owner, made.stdout.strip()) == ["Health, Safety"]


def test_the_consent_page_asks_the_brain_only_for_the_owner(owner):
    add_domains(owner, "Health", "Health, Safety")
    client = owner.http.post("/register", json={"redirect_uris": [CALLBACK]}).json()["client_id"]

    def approve(password):
        page = owner.http.get("/authorize", params=authorization_query(client))
        form = {"ticket": ticket_of(page), "password": password, "domains": "Health, Safety"}
        return owner.http.post("/authorize", data=form)

    code = answer_of(approve(owner.password))["code"]
    token = owner.http.post("/token", data=exchange_form(client, code)).json()["access_token"]
    add_domains(owner, "Safety")
    assert approve("wrong").status_code == 401
    assert "in quotes" in approve(owner.password).text
    assert found_with(owner, token) == ["Health, Safety"]


def test_a_grant_is_shown_and_saved_under_its_domains_present_name(owner):
    (work,) = add_domains(owner.sign_in(), "Work")
    roster = owner.server.application.oauth.roster
    token = roster.create_token("first", Rights("read", frozenset({"work"})))
    owner.agent("revise", noteId=work, title="Job, old")
    owner.agent("remember", kind="information", domain="Work", title="Another", body="Kettle.")
    assert "job-old" in run_command(owner.home.data_dir, "token", "list").stdout
    for _ in range(2):
        assert found_with(owner, token) == ["Work"]
        assert saved_again(owner) == "Job, old"

    later = roster.create_token("later", Rights("read", frozenset({"work"})))
    owner.post(f"connections/{roster.named('first').id}/rights", access="read", domains="Work")
    assert found_with(owner, token) == found_with(owner, later) == ["Another"]


@pytest.mark.parametrize("kind", ["", "user", "information", "thread", "thought"])
def test_a_new_note_with_a_private_domains_name_is_private(owner, kind):
    (health,) = add_domains(owner.sign_in(), "Health")
    owner.post(f"notes/{health}/privacy", private=1)
    token = owner.server.application.oauth.roster.create_token("open", Rights("read", private=False))
    saved = owner.post("new", kind=kind, domain="health", title="Pills", body="By the kettle.")
    page = owner.http.get(saved.headers["location"]).text
    assert "Saved as a private note." in page
    folders = page.split('aria-label="Folders"')[1].split("</nav>")[0]
    assert (f"/notes/{health}" in folders) == (kind in ("", "information"))
    assert found_with(owner, token) == []


def test_back_hides_no_earlier_choice_of_tools_on_the_consent_page(owner, open_page):
    client = owner.http.post("/register", json={"redirect_uris": [CALLBACK]}).json()["client_id"]
    page = open_page()
    page.goto(str(owner.http.get("/authorize", params=authorization_query(client)).url))
    page.get_by_text("Choose its tools").click()
    mode, research = page.get_by_label("Tools that it is shown"), page.get_by_label("Add search and fetch")
    mode.select_option("core")
    research.check()
    page.locator("[name=password]").fill("wrong")
    page.keyboard.press("Enter")
    page.get_by_role("alert").wait_for()
    assert (mode.input_value(), research.is_checked(), mode.is_visible()) == ("core", True, True)
    page.go_back()
    assert (mode.input_value(), research.is_checked(), mode.is_visible()) == ("lean", False, False)


def test_consent_starts_with_lean_and_connections_changes_it(owner, open_page):
    client = owner.http.post("/register", json={"redirect_uris": [CALLBACK]}).json()["client_id"]
    consent = owner.http.get("/authorize", params=authorization_query(client))
    mode = LexborHTMLParser(consent.text).css_first("[name=mode] [selected]").attributes["value"]
    form = {"ticket": ticket_of(consent), "password": owner.password, "mode": mode}
    code = answer_of(owner.http.post("/authorize", data=form))["code"]
    token = owner.http.post("/token", data=exchange_form(client, code)).json()["access_token"]

    def tools():
        described = owner.http.get("/api/openapi.json", headers={"Authorization": f"Bearer {token}"})
        return {path.rpartition("/")[2] for path in described.json()["paths"]}

    assert mode == "lean" and not {"outline", "search"} & tools()
    page = owner.open(open_page(), "/connections")
    page.get_by_text("Change its rights and tools").click()
    page.locator("details").get_by_label("Tools that it is shown").select_option("core")
    page.locator("details").get_by_label("Add search and fetch").check()
    page.get_by_role("button", name="Save rights").click()
    page.get_by_text("Core mode").wait_for()
    assert {"outline", "search"} <= tools()


def asking(owner):
    """A client's id, and the address of its consent page."""
    callback = f"{owner.server.origin}/callback"
    client = owner.http.post("/register", json={"redirect_uris": [callback]}).json()["client_id"]
    query = authorization_query(client, redirect_uri=callback)
    return client, str(owner.http.get("/authorize", params=query).url)


def test_consent_lists_domains_only_while_the_owner_is_signed_in(owner):
    add_domains(owner, "Divorce")
    _, url = asking(owner)
    page = owner.http.get(url)
    for decision in ("pick", "approve"):
        form = {"ticket": ticket_of(page), "decision": decision, "warn": "1", "domains": "divorc"}
        for proof in ({"password": "wrong"}, {"voucher": form["ticket"]}):
            refused = owner.http.post("/authorize", data=form | proof)
            assert refused.status_code == 401 and "divorce" not in (page.text + refused.text).lower()

    for _ in range(2):  # a repeat must not pass for one that was verified
        form = {"ticket": ticket_of(page), "decision": "list", "once": "consent"}
        asked = owner.http.post("/authorize", data=form)
        assert asked.status_code == 200 and "Divorce" not in asked.text and "voucher" not in asked.text

    listed = owner.sign_in().http.get(url)
    assert "Divorce" in listed.text and 'name="password"' in listed.text
    witness = owner.http.cookies["brainllm_signed_in"]
    assert owner.http.get("/brain", headers={"Cookie": f"brainllm_session={witness}"}).status_code == 303
    owner.post("sign-out")
    assert "Divorce" not in owner.http.get(url, headers={"Cookie": f"brainllm_signed_in={witness}"}).text


def test_a_password_given_for_the_list_holds_for_that_request_and_browser_alone(owner):
    (_, url), (_, other) = asking(owner), asking(owner)
    ticket = ticket_of(owner.http.get(url))
    page = owner.http.post(
        "/authorize", data={"ticket": ticket, "password": owner.password, "decision": "pick"}
    )
    form = {"ticket": ticket, "voucher": re.search(r'name="voucher" value="([^"]+)"', page.text)[1]}
    assert (
        owner.http.post("/authorize", data=form | {"ticket": ticket_of(owner.http.get(other))}).status_code
        == 401
    )
    assert httpx.post(f"{owner.server.origin}/authorize", data=form, trust_env=False).status_code == 401
    assert owner.http.get("/brain").status_code == 303
    assert "code=" in owner.http.post("/authorize", data=form).headers["location"]


def test_one_code_is_enough_to_pick_domains_and_mend_a_slip_on_the_consent_page(tmp_path, open_page):
    with owning(tmp_path, BRAINLLM_OWNER_TOTP_SECRET=SEED) as owner:
        add_domains(owner, "Work", "Health, Safety", "Cooking")
        client, url = asking(owner)
        page = open_page(PHONE)
        page.goto(url)
        page.get_by_label("Read only").check()
        page.get_by_text("Limit what it sees").click()
        button(page, "Pick domains from a list").click()
        button(page, "List domains").wait_for()
        assert page.locator("button").first.get_attribute("value") == "pick", "Enter would approve"
        page.get_by_label("Owner password").fill(owner.password)
        page.get_by_label("Authenticator code").fill(pyotp.TOTP(SEED).now())
        double_tap(button(page, "List domains"))
        page.reload()
        page.get_by_label("Health, Safety").check()
        page.get_by_label("And these, by name").fill("Cookign")
        page.keyboard.press("Enter")
        assert "Did you mean Cooking?" in page.get_by_role("alert").inner_text()
        check_every_look(page, "consent-warning")
        page.get_by_label("And these, by name").fill("Cooking")
        button(page, "Approve").click()
        page.wait_for_url("**/callback?*")
        callback, code = page.url.partition("?")[0], httpx.URL(page.url).params["code"]
        owner.http.post("/token", data=exchange_form(client, code, redirect_uri=callback))
        (connection,) = owner.server.application.oauth.roster.connections()
        assert connection.rights == Rights("read", {"health-safety", "cooking"}, mode="lean")


def test_a_token_is_made_from_choices_that_outlast_a_warning_and_a_rename(owner, open_page):
    work, _ = add_domains(owner, "Work", "Cooking")
    roster = owner.server.application.oauth.roster
    page = owner.open(open_page(), "/connections")
    page.get_by_label("Name", exact=True).fill("Laptop")
    page.get_by_label("Work", exact=True).check()
    page.get_by_label("Expires").select_option("90 days")
    page.get_by_label("And these, by name").fill("Cookign")
    owner.agent("revise", noteId=work, title="Job")
    button(page, "Make the token").click()
    assert "cookign, work. Did you mean Cooking?" in page.get_by_role("alert").inner_text()
    assert not roster.connections()
    check_every_look(page, "connections-warning")
    page.get_by_label("work", exact=True).uncheck()
    page.get_by_label("Job").check()
    page.get_by_label("Use it anyway").check()
    button(page, "Make the token").click()
    page.get_by_text("cookign: no such domain yet").wait_for()
    (made,) = roster.connections()
    assert made.rights.domains == {"job", "cookign"}
    assert made.expires_at - made.created_at == pytest.approx(90 * 86400)
    page.get_by_role("link", name="Revoke…").click()
    check_every_look(page, "revoke")
