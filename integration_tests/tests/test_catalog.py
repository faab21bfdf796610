"""A steward's questions, on a copy of Bellwether: terms, personal data and the catalog."""

import pytest

from harness.project import effects, names

TRICKY = 'Customer\'s "Área" | 100%'

MODELS = {
    "models/contacts.sql": """
        select customer_id, email_address as contact from {{ ref('stg_customers') }}
    """,
    "models/hashed_contacts.sql": """
        select customer_id, md5(contact) as contact_hash, length(contact) as contact_length,
            upper(contact) as shouted
        from {{ ref('contacts') }}
    """,
    "models/contact_lengths.sql": "select contact_length from {{ ref('hashed_contacts') }}",
    "models/shouting.sql": "select shouted from {{ ref('hashed_contacts') }}",
    "models/staff_accounts.sql": """
        select customer_id from {{ ref('stg_customers') }} where email_address like '%@bellwether%'
    """,
    "models/staff_count.sql": "select count(*) as staff from {{ ref('staff_accounts') }}",
    "models/edited.sql": "select customer_id, contact from {{ ref('contacts') }}",
    "models/after_edited.sql": "select contact from {{ ref('edited') }}",
    "models/filters_edited.sql": "select 1 as one from {{ ref('edited') }} where contact = ''",
    "models/orders_copy.sql": "select * from {{ ref('orders_daily') }}",
    "models/web_orders.sql": "select * from {{ ref('orders_daily') }} where channel = 'web'",
    "models/all_ids.sql": """
        select customer_id as id from {{ ref('contacts') }}
        union all select order_id from {{ ref('stg_orders') }}
    """,
    "models/_more.yml": """
        version: 2
        models:
          - name: hashed_contacts
            description: Contacts for matching.
            config:
              meta: {steward: data team, certified_on: 2026-01-05}
            columns:
              - name: contact_length
                config:
                  meta: {declassified: A length names nobody.}
              - name: shouted
                config:
                  meta: {declassified: true}
              - {name: contact_salt, description: Was removed.}
          - name: contacts
            description: One address for each customer.
            config:
              meta: {certified_on: 2026-01-05}
            columns:
              - {name: customer_id, description: The customer.}
              - name: contact
                description: The address.
                config:
                  meta: {term: [E-mail, contact]}
        sources:
          - name: landing
            schema: landing
            tables: [{name: parcels}, {name: never_loaded}]
    """,
}
ASSETS = """
    ad_audience,export,Priya Loom,,external,hold,,,,
    mystery_feed,export,Priya Loom,,,hold,,,,
    main.hand_made,table,Priya Loom,,,,,,,
    main.long_gone,table,Priya Loom,,,,,,,
    elsewhere.ledger,table,Priya Loom,,,,,,,
"""
EDGES = """
    hashed_contacts,contact_hash,ad_audience
    contacts,,mystery_feed
    staff_accounts,customer_id,ad_audience
"""
TERMS = f"""
    e-mail,raw_customers, EMAIL ,Where we write to
    e-mail,customer_value,email_address,
    monthly takings,revenue_daily,revenue_cents,
    monthly takings,revenue_monthly,revenue_cents,
    identifier,all_ids,id,
    identifier,contacts,customer_id,
    parcel size,basket_sizes,item_count;cents_per_item;,
    parcel size,basket_size,item_count,
    margin,orders_daily,margin_cents,
    "{TRICKY.replace('"', '""')}",late_orders,,
"""


def append(project, name, rows):
    lines = [line.strip() for line in rows.strip().splitlines()]
    path = f"seeds/registry/bellwether_{name}.csv"
    project.write({path: "\n".join([*project.read(path).splitlines(), *lines]) + "\n"})


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project("bellwether").write(MODELS)
    for name, rows in [("assets", ASSETS), ("edges", EDGES), ("glossary", TERMS)]:
        append(project, name, rows)
    project.sql("create schema landing")
    for table in ("landing.parcels", "landing.not_ours", "main.hand_made", "main.left_behind"):
        project.sql(f"create table {table} (id integer)")
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.write({"models/edited.sql": MODELS["models/edited.sql"] + " where customer_id > 0"})
    project.refresh("--exclude", "tag:impact_lineage", "tag:impact_alerts")
    return project


def test_copies_of_one_column_are_one_origin(shop):
    columns = "table_name, column_name, origin_table_name, origin_column, is_ambiguous, definition"

    assert shop.rows("impact_glossary", columns, "term = 'e-mail'") == [
        (table, column, "raw_customers", "email", False, "Where we write to")
        for table, column in [
            ("contacts", "contact"),
            ("customer_value", "email_address"),
            ("raw_customers", "email"),
        ]
    ]


def test_several_origins_are_kept_as_ambiguous(shop):
    assert dict(shop.rows("impact_glossary", "distinct term, origins", "is_ambiguous")) == {
        "revenue": 2,
        "monthly takings": 2,
        "identifier": 2,
        "parcel size": 2,
    }
    assert len(shop.rows("impact_glossary", "distinct definition", "term = 'revenue'")) == 2


def test_a_term_that_points_at_nothing_is_a_gap(shop):
    gaps = shop.rows("impact_gaps", "detail", "gap_type = 'term_points_at_nothing'")

    assert [detail.split(", which")[0] for (detail,) in gaps] == [
        'The term "margin" names margin_cents',
        'The term "parcel size" names "basket_size"',
    ]
    assert "points at nothing" in shop.error("impact", term="margin")
    answer = shop.ask("impact", term="parcel size")
    assert not answer["complete"]
    assert any("also names basket_size.item_count" in gap["detail"] for gap in answer["gaps"])


def test_impact_of_a_term_covers_every_origin(shop):
    answer = shop.ask("impact", term=" Revenue ")

    assert effects(answer["affected"]) == {
        "board_pack": ["read"],
        "churn_scores": ["read"],
        "finance_dashboard": ["read"],
        "revenue_monthly": ["transform"],
    }
    assert (answer["term"], answer["table"], answer["ambiguous"]) == ("revenue", None, True)
    text = " ".join(shop.text("impact", term="revenue").split())
    assert text.startswith('Term "revenue": 4 affected')
    assert "2 origins, customer_value.lifetime_cents, revenue_daily.revenue_cents" in text


def test_a_mapped_table_that_another_one_feeds_is_affected(shop):
    answer = shop.ask("impact", term="monthly takings")

    assert answer["rebuild_selector"] == "revenue_monthly"


def test_trace_of_a_term(shop):
    upstream = shop.ask("impact_trace", term="sales channel")["upstream"]

    assert [(row["name"], row["columns"]) for row in upstream] == [("raw_orders", ["channel"])]


def test_a_term_is_text_and_may_name_a_whole_table(shop):
    answer = shop.ask("impact", term=TRICKY)

    assert (answer["term"], names(answer["affected"])) == (TRICKY, ["warehouse_wallboard"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"term": "revenu"}, "Did you mean revenue?"),
        ({"term": "revenue", "table": "orders_daily"}, "table or term, not both"),
        ({"term": "revenue", "column": "status"}, "column goes with table"),
        ({}, "table is required"),
    ],
)
def test_bad_questions(shop, arguments, message):
    assert message in shop.error("impact", **arguments)


def test_an_email_is_followed_through_a_rename_a_hash_and_an_export(shop):
    rows = shop.rows(
        "impact_classified_columns",
        "name, column_name, certainty, effect, leaves_company",
        "origin_name = 'raw_customers' and origin_column = 'email' and classification = 'personal'",
    )

    assert set(rows) == {
        ("raw_customers", "email", "certain", "origin", False),
        ("stg_customers", "email_address", "certain", "copy", False),
        ("customer_value", "email_address", "certain", "copy", False),
        ("contacts", "contact", "certain", "copy", False),
        ("hashed_contacts", "contact_hash", "certain", "transform", False),
        ("ad_audience", "*", "certain", "read", True),
        # A reason stops the spread, and a bare `true` does not.
        ("hashed_contacts", "contact_length", "declassified", None, False),
        ("hashed_contacts", "shouted", "certain", "transform", False),
        ("shouting", "shouted", "certain", "transform", False),
        # No column list, and a stale parse.
        ("mystery_feed", "*", "possible", "unknown", None),
        ("edited", "*", "possible", "unknown", False),
        ("after_edited", "contact", "possible", "unknown", False),
    }
    assert len(rows) == len(set(rows))


def test_a_classified_row_says_where_it_came_from_and_why_it_stopped(shop):
    table = "impact_classified_columns"

    assert shop.rows(table, "reached_from, hops", "name = 'ad_audience'") == [
        ("hashed_contacts.contact_hash", 4)
    ]
    assert shop.rows(table, "declassified_reason", "declassified_reason is not null") == [
        ("A length names nobody.",)
    ]
    assert shop.rows("impact_gaps", "column_name", "gap_type = 'declassified_without_reason'") == [
        ("shouted",)
    ]


def test_the_catalog_is_held_against_the_warehouse(shop):
    rows = shop.rows(
        "impact_catalog",
        "name, registration, warehouse_state",
        "registration = 'orphan' or warehouse_state not in ('present', 'no_table')"
        " or asset_type = 'table'",
    )

    assert rows == [
        ("elsewhere.ledger", "registered", "not_checked"),
        ("landing.never_loaded", "dbt", "missing"),
        ("main.hand_made", "registered", "present"),
        ("main.left_behind", "orphan", "present"),
        ("main.long_gone", "registered", "missing"),
    ]
    catalog = shop.rows("impact_catalog", "asset_id", "registration != 'orphan'")
    assert catalog == shop.rows("impact_assets", "asset_id")


def test_descriptions_and_certification(shop):
    rows = shop.rows(
        "impact_catalog",
        "name, certification, description_state, undocumented_columns, gone_columns, findings",
        "name in ('contacts', 'hashed_contacts', 'shouting')",
    )

    assert rows == [
        ("contacts", "uncertified", "described", None, None, "certified_without_steward"),
        (
            *("hashed_contacts", "uncertified", "partly_described"),
            *("contact_hash;contact_length;customer_id;shouted", "contact_salt"),
            "gone_columns;undocumented_columns;certified_without_steward",
        ),
        ("shouting", "uncertified", "undescribed", "shouted", None, "undocumented_columns"),
    ]
    assert shop.rows("impact_catalog", "name", "certification = 'certified'") == [("orders_daily",)]


def test_a_30_day_log_makes_no_candidate(shop):
    assert shop.rows("impact_retirement", "name", "is_candidate") == []
    assert shop.rows("impact_retirement", "verdict", "name = 'basket_sizes'") == [
        ("log_too_short",)
    ]


def test_a_table_that_only_copies_another_is_a_duplicate(shop):
    rows = shop.rows("impact_retirement", "name, duplicate_of", "finding = 'duplicate'")

    assert rows == [("orders_copy", "model.bellwether.orders_daily")]


def test_a_copy_is_listed_while_its_table_has_it(shop):
    path = "models/marts/customer_value.sql"
    sql = shop.read(path).replace("    customers.email_address,\n", "")
    shop.write({path: sql}).parse()
    shop.dbt("seed", "--select", "impact_parsed_lineage")
    shop.dbt("run", "--select", "+impact_classified_columns,package:dbt_impact")

    assert shop.rows("impact_edges", "is_remembered", "target_column = 'email_address'") == [
        (False,),
        (True,),
    ]
    assert shop.rows(
        "impact_classified_columns",
        "column_name, certainty",
        "name = 'customer_value' and origin_column = 'email'",
    ) == [("email_address", "certain")]
