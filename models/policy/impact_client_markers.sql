-- How a query log gives away the tool that sent a query.
-- It is no seed, because operations need its table after a `dbt run`, which loads no seeds.

{{ dbt_impact.select_rows(
    {'client': 'text', 'client_type': 'text', 'found_in': 'text', 'marker': 'text'},
    [
        ['dbt', 'job', 'comment', '"app": "dbt"'],
        ['dbt', 'job', 'comment', '"app":"dbt"'],
        ['dbt', 'job', 'client', 'dbt'],
        ['Airflow', 'job', 'client', 'airflow'],
        ['Census', 'job', 'client', 'census'],
        ['Dagster', 'job', 'client', 'dagster'],
        ['Fivetran', 'job', 'client', 'fivetran'],
        ['Hightouch', 'job', 'client', 'hightouch'],
        ['pg_dump', 'job', 'client', 'pg_dump'],
        ['Hex', 'bi', 'comment', 'hex query metadata:'],
        ['Looker', 'bi', 'comment', 'looker query context'],
        ['Looker', 'bi', 'client', 'looker'],
        ['Metabase', 'bi', 'comment', 'metabase::'],
        ['Metabase', 'bi', 'client', 'metabase'],
        ['Mode', 'bi', 'comment', 'modeanalytics.com'],
        ['Power BI', 'bi', 'client', 'power bi'],
        ['Power BI', 'bi', 'client', 'powerbi'],
        ['Sigma', 'bi', 'comment', 'sigma Σ'],
        ['Superset', 'bi', 'client', 'superset'],
        ['Tableau', 'bi', 'comment', 'workbook-luid'],
        ['Tableau', 'bi', 'client', 'tableau'],
    ],
) }}
