{#
    The tables of `tables` that each code in `statements` names, as CTEs that end in `code_tables`.
    `is_read` is false for the target of a write. A name without a schema means every table so named.
    A `table_name` that ends in `()` is a function, which a code reads by calling it.
#}
{% macro matched_tables(tables) -%}
    {%- set patterns = dbt_impact.sql_patterns() -%}
    {%- set group, unquoted = dbt_impact.regex_group, dbt_impact.without_quotes -%}
    {%- set marked_code = dbt_impact.replace_matches('code', patterns['keyword'], '`\\1') -%}

    -- An ordinary code has no space beside a dot, and hides no alias.
    distinct_codes as (
        select
            code_key,
            min(case when is_own then 1 else 0 end) = 1 as is_own,
            min(code) as code,
            not {{ dbt_impact.regex_finds('min(code)', patterns['unusual']) }} as is_ordinary
        from statements
        group by code_key
    ),

    codes as {{ dbt_impact.scanned_once() }} (
        select
            code_key,
            is_own,
            is_ordinary,
            case
                when is_ordinary then code
                else {{ dbt_impact.replace_matches('code', patterns['loose_dot'], '.') }}
            end as code
        from distinct_codes
    ),

    calling_codes as (
        select code_key, code
        from codes
        cross join (select count(*) as functions from {{ tables }} where table_name like '%()') as counted
        where counted.functions > 0
    ),

    -- Each phrase once, however often a code repeats it.
    code_phrases as {{ dbt_impact.scanned_once() }} (
        select code_key, phrase, false as is_call
        from ({{ dbt_impact.select_matches(
            'codes', ['code_key'], marked_code, patterns['phrase'], 'phrase'
        ) }}) as all_phrases
        where phrase not like '`select%'

        union distinct

        select code_key, phrase, true as is_call
        from ({{ dbt_impact.select_matches(
            'calling_codes', ['code_key'], 'code', patterns['call'], 'phrase'
        ) }}) as all_calls
    ),

    phrases as {{ dbt_impact.scanned_once() }} (
        select
            phrase,
            {{ unquoted(group('phrase', patterns['table'])) }} as spelling,
            {{ unquoted(group('phrase', patterns['alias'])) }} as next_word,
            {{ dbt_impact.regex_finds('phrase', patterns['is_read']) }} as is_read,
            {{ dbt_impact.regex_finds('phrase', patterns['reads_whole']) }} as reads_whole
        from (select distinct phrase from code_phrases where not is_call) as distinct_phrases

        union all

        select
            phrase,
            {{ unquoted(group('phrase', patterns['called'])) }} || '()' as spelling,
            {{ dbt_impact.null_as() }} as next_word,
            true as is_read,
            true as reads_whole
        from (select distinct phrase from code_phrases where is_call) as distinct_calls
    ),

    table_phrases as {{ dbt_impact.scanned_once() }} (
        select
            phrases.phrase,
            phrases.spelling,
            case
                when not {{ dbt_impact.regex_finds('phrases.phrase', patterns['ends_in_keyword']) }}
                    then phrases.next_word
            end as table_alias,
            phrases.is_read,
            phrases.reads_whole,
            known.asset_id,
            known.table_key
        from phrases
        inner join (
            select
                asset_id,
                lower(database_name) as database_name,
                lower(schema_name) as schema_name,
                lower(table_name) as table_name,
                {{ dbt_impact.regex_group('lower(table_name)', '([^.]*)$') }} as table_key
            from {{ tables }}
        ) as known on {{ dbt_impact.regex_group('phrases.spelling', '([^.]*)$') }} = known.table_key
        where known.schema_name is null
            or phrases.spelling in (
                known.table_name,
                known.schema_name || '.' || known.table_name,
                known.database_name || '.' || known.table_name,
                known.database_name || '..' || known.table_name,
                coalesce(known.database_name, {{ dbt_impact.regex_group('phrases.spelling', '^([^.]*)') }})
                || '.' || known.schema_name || '.' || known.table_name
            )
    ),

    cte_codes as (
        select code_key, {{ marked_code }} as code
        from codes
        where {{ dbt_impact.regex_finds('code', patterns['opens_with_ctes']) }}
    ),

    ctes as (
        select
            code_key,
            cte_name,
            substring(code, 1, {{ dbt.position('definition', 'code') | trim }} + length(definition)) as code_so_far
        from (
            select *, {{ unquoted(group('definition', patterns['cte_name'])) }} as cte_name
            from ({{ dbt_impact.select_matches(
                'cte_codes', ['code_key', 'code'], 'code', patterns['cte'], 'definition'
            ) }}) as definitions
        ) as named_definitions
        where cte_name in (select lower(table_name) from {{ tables }})
    ),

    code_tables as {{ dbt_impact.scanned_once() }} (
        select distinct
            code_phrases.code_key,
            table_phrases.asset_id,
            table_phrases.spelling,
            table_phrases.table_key,
            table_phrases.table_alias,
            table_phrases.is_read,
            table_phrases.reads_whole
        from code_phrases
        inner join table_phrases on code_phrases.phrase = table_phrases.phrase
        left join ctes on code_phrases.code_key = ctes.code_key and table_phrases.spelling = ctes.cte_name
        -- A CTE hides the table of its name, but only after its own definition.
        where ctes.code_key is null or (
            coalesce(table_phrases.table_alias, '') != 'as'
            and {{ dbt_impact.text_holds('ctes.code_so_far', 'code_phrases.phrase') }}
        )
    )
{%- endmacro %}
