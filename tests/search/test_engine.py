from workspace_search.engine.layout import settings_for


def test_only_a_meilisearch_that_knows_them_gets_the_newer_settings():
    assert "prefixSearch" not in settings_for("1.5.1")
    assert settings_for("1.53.2")["prefixSearch"] == settings_for("2.0.0-rc.1")["prefixSearch"] == "disabled"
