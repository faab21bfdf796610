"""Whose statements are this project's own, where projects share a profile's name."""

import yaml

from harness.history import Query, load_history, use_history
from harness.statements import dbt


def test_another_project_in_dbt_cloud_is_a_reader(new_project):
    project = use_history(new_project(), "2026-03-23 06:00")
    profile = yaml.safe_load(project.read("profiles.yml"))["shop"]
    login = profile["outputs"]["test"].get("user")
    project.write(
        {
            "profiles.yml": {"user": profile},
            "dbt_project.yml": project.read("dbt_project.yml").replace(
                "profile: shop", "profile: user"
            ),
            "models/orders.sql": "{{ config(materialized='table') }} select 1 as id",
        }
    )
    read = "select id from main.orders"
    hook, model = dbt(read, "connection_name", "master", "user"), dbt(read, profile="user")
    senders = [("finance", hook), ("developer", model), *([(login, hook)] if login else [])]
    load_history(project, [Query("2026-03-22 06:00", user, text) for user, text in senders])
    project.build()

    assert project.rows("impact_readers", "user_name") == [("finance",)]
