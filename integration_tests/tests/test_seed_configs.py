"""Configs directly under `seeds:`, which dbt applies to every package and to the parsed seed."""

from harness.project import effects


def test_a_project_wide_delimiter_and_quoting(new_project):
    project = new_project().write(
        {
            "seeds/loans.csv": "fee;days;branch\n1;2;east",
            "seeds/assets.csv": "name;audience\nfees;payment",
            # A column in two clauses puts a semicolon into a cell of the parsed seed.
            "models/fees.sql": "select sum(fee) as fee from {{ ref('loans') }}"
            " where days > 0 group by days",
        }
    )
    seeds = {"+delimiter": ";", "+quote_columns": False, "+enabled": False}
    project.configure(
        seeds=seeds | {"shop": {"+enabled": True}}, vars={"impact_assets_input": "assets"}
    )
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh("--warn-error")

    def affected(column):
        return project.ask("impact", table="loans", column=column)["affected"]

    assert (effects(affected("days")), affected("branch")) == ({"fees": ["inspect"]}, [])
    assert affected("fee")[0]["audience"] == "payment"
    assert project.rows("impact_audiences", where="audience_rank in (1, 5)") == [
        ("payment", 1, "hold", True, "Moves money"),
        ("unclassified", 5, None, None, "Nobody has said who sees it"),
    ]
    assert project.rows("impact_client_markers", where="client = 'Hex'") == [
        ("Hex", "bi", "comment", "hex query metadata:")
    ]
    assert project.rows("impact_gaps", "severity, hides", "gap_type = 'no_history'") == [
        ("warning", "readers")
    ]
