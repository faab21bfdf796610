{#
    Who sent each of the log's `rows`, as CTEs that end in `statements`. A statement's `code` is its
    text in lower case, without comments and strings. `is_own` marks this project's builds and tests.
    `is_text_cut` marks a text that may not show all that it read: it is cut off, too long, or names a
    table only at run time. The package's own queries are left out.
    `markers` is the relation of impact_client_markers.
#}
{% macro logged_statements(source, rows, markers) -%}
    {%- set patterns = dbt_impact.sql_patterns() -%}
    {%- set steps = dbt_impact.code_steps('query_text', patterns) -%}
    {%- set holds, finds, literal = dbt_impact.text_holds, dbt_impact.regex_finds, dbt_impact.sql_literal -%}
    {%- set clients = dbt_impact.fetch_rows('select * from ' ~ markers ~ ' order by length(marker) desc, marker') -%}
    {%- set project = dbt_impact.project_facts() -%}

    lowered as /* never stored */ (
        select
            {{ rows }}.*,
            {{ steps['lower_text'] }} as lower_text,
            {%- for opener in ['/*'] + dbt_impact.sql_dialect()['line_comments'] %}
            {{ 'or ' if not loop.first }}{{ holds('query_text', literal(opener)) }}
            {%- endfor %} as has_comment
        from {{ rows }}
    ),

    marked as {{ dbt_impact.scanned_once() }} (
        select
            started_at,
            activity_date,
            query_id,
            {{ dbt_impact.text_key('query_text') }} as text_key,
            user_name,
            role_name,
            user_type,
            client,
            is_failed,
            calls,
            is_text_cut or {{ steps['is_too_long'] }} as is_known_cut,
            {%- if not source['is_native'] %}
            {{ finds('lower_text', patterns['ends_open']) }} as ends_open,
            {%- endif %}
            dbt_node,
            case
                {%- for client in clients %}
                {%- set marker = 'lower(' ~ literal(client['marker']) ~ ')' %}
                when {{ 'has_comment and ' ~ holds('lower_text', marker)
                    if client['found_in'] == 'comment' else holds('lower(client)', marker) }}
                    then {{ literal(client['client']) }}
                {%- endfor %}
            end as marked_client,
            {%- for key in ['node_id', 'profile_name', 'connection_name'] %}
            case when has_comment and {{ holds('query_text', literal('"dbt"')) }} then {{ dbt_impact.regex_group(
                'query_text', '/[*]\\s*[{][^*]*"' ~ key ~ '":\\s*"([^"]*)"'
            ) }} end as comment_{{ key }},
            {%- endfor %}
            {{ steps['plain_code'] }} as plain_code,
            {{ steps['opened_code'] }} as opened_code
        from lowered
    ),

    tagged as (
        select
            marked.*,
            {{ steps['code'] }} as code,
            coalesce(comment_node_id, {{ dbt_impact.regex_group('dbt_node', '^([a-z_]+[.][^.]+[.].+)$') }})
                as dbt_node_id,
            {{ 'lower(user_name) = lower(' ~ dbt_impact.as_type(literal(source['login'])) ~ ')'
                if source['has_users'] else 'true' }} as is_own_login
        from marked
    ),

    authored as (
        select
            tagged.*,
            {{ dbt_impact.regex_group('dbt_node_id', '^[^.]*[.]([^.]+)') }} as dbt_package,
            {#- dbt Cloud names every project's profile `user`, and many projects keep `default`. #}
            case
                when comment_profile_name is null then dbt_node is not null and is_own_login
                when comment_profile_name in ('user', 'default') and not coalesce(is_own_login, false) then false
                else comment_profile_name = {{ literal(project['profile_name']) }}
            end as is_own_profile
        from tagged
    ),

    statements as {{ dbt_impact.scanned_once() }} (
        select
            started_at,
            activity_date,
            query_id,
            text_key,
            {% if source['has_users'] -%}
            user_name,
            {%- else -%}
            -- With no login to go by, a reader is its client, or else the shape of its query.
            coalesce(
                'dbt_' || dbt_package,
                replace(lower(marked_client), ' ', '_'),
                'query_' || substring({{ dbt_impact.md5_hex(dbt_impact.replace_matches(
                    'code', dbt_impact.scan_pattern('[\\s,;]+|\\b[0-9.]+\\b'), ''
                )) }}, 1, 8)
            ) as user_name,
            {%- endif %}
            coalesce(role_name, '') as role_name,
            lower(user_type) as user_type,
            coalesce(marked_client, client) as client,
            is_failed,
            calls,
            coalesce(
                is_known_cut or {{ finds('plain_code', patterns['name_at_run_time']) }}
                {#- A warehouse's own log says which texts are cut, and logs each statement of a script. #}
                {%- if not source['is_native'] %}
                or (opened_code is not null and {{ finds('plain_code', patterns['sql_at_run_time']) }})
                or (not is_failed and case
                    when {{ finds('plain_code', patterns['only_values']) }} then false
                    -- The text breaks off in a bracket, after a word that more must follow, or in a string.
                    when length(replace(plain_code, '(', '')) < length(replace(plain_code, ')', '')) then true
                    -- Code also ends open where a string was taken out, so the whole text must too.
                    when ends_open and {{ finds('plain_code', patterns['ends_open']) }} then true
                    when {{ holds('plain_code', literal("'")) }} then {{ finds('plain_code', patterns['open_string']) }}
                    else false
                end)
                {%- endif %},
                false
            ) as is_text_cut,
            code,
            {{ dbt_impact.text_key('code') }} as code_key,
            dbt_node_id,
            dbt_node,
            coalesce(case
                -- An export in a hook takes the data out, and so is a reader.
                when {{ finds('plain_code', patterns['exports']) }} then false
                when dbt_package = {{ literal(project['name']) }} then true
                when dbt_package is not null
                    then is_own_profile and dbt_package in {{ dbt_impact.literal_list(project['packages']) }}
                -- A macro that the project runs by itself, such as an export, is a reader.
                when comment_connection_name is not null
                    then is_own_profile and comment_connection_name not like 'macro%'
                -- Without dbt's comment, only its login with its tags or temporary names tells.
                else is_own_login and (
                    marked_client = 'dbt' or dbt_node is not null
                    or {{ holds('code', "'__dbt_tmp'") }} or {{ holds('code', "'dbt_internal_test'") }}
                )
            end, false) as is_own
        from authored
        where coalesce(dbt_package, '') != 'dbt_impact'
            and not {{ finds("coalesce(comment_connection_name, '')", '^macro_(dbt_impact[.]|impact($|_))') }}
    )
{%- endmacro %}
