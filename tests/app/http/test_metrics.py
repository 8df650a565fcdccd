from prometheus_client.parser import text_string_to_metric_families

from auth.principal import Rights
from tests.support.server import BEARER, serving


def scraped(server):
    response = server.http.get("/metrics", headers=BEARER)
    assert response.headers["content-type"].startswith("text/plain; version=0.0.4")
    families = text_string_to_metric_families(response.text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_calls_sizes_and_backups_are_measured_without_a_word_of_the_owners(tmp_path):
    with serving(tmp_path / "one") as server, serving(tmp_path / "two") as other:

        def call(tool, **arguments):
            server.http.post(f"/api/tools/{tool}", json=arguments, headers=BEARER)

        before = scraped(server)
        call("remember", kind="user", title="Zebra", body="Zebra crossing.")
        call("remember", kind="zebra")
        call("zebra")
        assert scraped(server)["brainllm_backup_lag_seconds", "local"] > 0
        call("backup", name="zebra")
        now = scraped(server)
        assert (
            now["brainllm_tool_calls_total", "remember"]
            == now["brainllm_tool_seconds_count", "remember"]
            == 2
        )
        assert now["brainllm_tool_errors_total", "refused", "remember"] == 1
        assert now["brainllm_tool_calls_total", "unknown"] == 1
        assert now["brainllm_items", "notes"] == before["brainllm_items", "notes"] + 1
        assert now["brainllm_size_bytes", "backups"] > 0 == now["brainllm_backup_lag_seconds", "local"]
        assert ("brainllm_backup_age_seconds", "local") in now.keys() - before.keys()
        assert "zebra" not in str(now).lower() and all(key[0].startswith("brainllm_") for key in now)
        assert scraped(other)["brainllm_tool_calls_total", "remember"] == 0


def test_only_a_credential_that_sees_everything_may_ask(tmp_path):
    with serving(tmp_path, BRAINLLM_OWNER_PASSWORD="a long enough owner password") as server:
        assert server.http.get("/metrics").status_code == 401
        for name, rights, status in (
            ("reader", Rights("read"), 200),
            ("public", Rights(private=False), 403),
            ("some", Rights(domains=frozenset({"tea"})), 403),
        ):
            token = server.application.oauth.roster.create_token(name, rights)
            assert (
                server.http.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code
                == status
            )
