{#
    The columns of `columns` that each code names in the tables that it reads, as CTEs that end in
    `code_columns`. A star or a whole row is the column `*`. A column without a table before it
    counts for each of the query's tables that has it. Each alias of a table takes a pass over the
    code, so one with more than 20 is taken to be read whole.
#}
{% macro matched_columns(columns) -%}
    {%- set patterns = dbt_impact.sql_patterns() -%}
    {%- set holds, finds, replace = dbt_impact.text_holds, dbt_impact.regex_finds, dbt_impact.replace_matches -%}
    {%- set compared = replace(dbt_impact._replaced_all('code', {'"': ''}), patterns['operator'], ' = ') -%}
    {%- set marked = replace(compared, patterns['before_operand'], ' ` ') -%}

    -- `operands` is the code as words between single spaces, with `=` for each comparison and a
    -- backtick for each keyword that an operand follows. `packed_code` is the code without spaces.
    reading_codes as {{ dbt_impact.scanned_once() }} (
        select
            code_key,
            ' ' || {{ dbt_impact._spaced_words('code', patterns) }} || ' ' as spaced_code,
            {{ dbt_impact._replaced_all('code', dict.fromkeys(' "\n\r\t', '')) }} as packed_code,
            {{ replace(marked ~ " || ' '", patterns['between_operands'], ' ') }} as operands,
            {{ finds('code', patterns['star']) }}
            or not {{ finds('code', patterns['chooses_columns']) }} as has_star,
            {{ finds('code', patterns['hides_aliases']) }} as hides_aliases
        from codes
        where not is_own and code_key in (select code_key from code_tables where is_read)
    ),

    table_aliases as (
        select distinct
            code_key, asset_id, table_key, is_whole, case when not is_whole then table_alias end as table_alias
        from (
            select
                code_key,
                asset_id,
                table_key,
                table_alias,
                reads_whole or count(*) over (partition by code_key, asset_id) > 20 as is_whole
            from code_tables
            where is_read
        ) as all_aliases
    ),
    {%- set row = 'coalesce(table_alias, table_key)' %}
    {%- set openers = ['(', ',', 'select', 'distinct', 'selectasvalue'] %}
    {%- set clauses = 'from|orderby|limit[0-9]|having|(?:ignore|respect)nulls' %}
    {#- The packed code, with a backtick in place of the table's alias wherever that starts an expression. #}
    {%- set marked_rows -%}
        {{ 'replace(' * openers | length }}packed_code
        {%- for opener in openers %}, '{{ opener }}' || {{ row }}, '`'){% endfor %}
    {%- endset %}

    code_reads as {{ dbt_impact.scanned_once() }} (
        select
            table_aliases.code_key,
            asset_id,
            table_key,
            table_alias,
            spaced_code,
            hides_aliases,
            case
                when has_star or is_whole then true
                -- The whole row is an operand, as in `o is distinct from b`.
                when {{ holds('operands', "' ' || " ~ row ~ " || ' ='") }} then true
                when {{ holds('operands', "'= ' || " ~ row ~ " || ' '") }} then true
                when {{ holds('operands', "'` ' || " ~ row ~ " || ' '") }} then true
                -- It stands by itself, as in `to_json(orders)`. Between commas, a name is more likely in a `from`.
                when {{ holds('packed_code', "'(' || table_key || ')'") }} then true
                when table_alias is null then {{ holds('packed_code', "'select' || table_key || ','") }}
                    or {{ finds(marked_rows, '`(?:::|as[^(]|' ~ clauses ~ ')') }}
                -- A list after the alias, as in `orders o(a, b)`, renames the columns by position.
                when {{ holds('packed_code', "table_key || table_alias || '('") }} then true
                when {{ holds('packed_code', "table_key || 'as' || table_alias || '('") }} then true
                else {{ finds(marked_rows, '`(?:[,)`;]|$|::|as|desc|' ~ clauses ~ ')') }}
            end as reads_all
        from table_aliases
        inner join reading_codes on table_aliases.code_key = reading_codes.code_key
    ),

    columns_of_read_tables as (
        select asset_id, column_name from {{ columns }} where asset_id in (select asset_id from code_tables)
    ),

    column_spellings as {{ dbt_impact.scanned_once() }} (
        select asset_id, column_name, trim({{ dbt_impact._spaced_words(
            replace('lower(column_name)', patterns['loose_dot'], '.'), patterns
        ) }}) || ' ' as spelling
        from columns_of_read_tables
        union all
        select distinct asset_id, '*' as column_name, '` ' as spelling
        from columns_of_read_tables
    ),

    -- Lists, so that a code meets its table's columns one after another. Redshift's hold 64 KB.
    listed_reads as (
        select code_reads.*, lists.spellings
        from code_reads
        inner join (
            select asset_id, {{ dbt_impact.string_agg('spelling') }} as spellings
            from (
                select
                    asset_id,
                    spelling,
                    floor(row_number() over (partition by asset_id order by spelling) / 200) as part
                from column_spellings
            ) as numbered
            group by asset_id, part
        ) as lists on code_reads.asset_id = lists.asset_id
    ),

    code_spellings as (
        select code_key, asset_id, spelling
        from ({{ dbt_impact.select_pieces(
            'listed_reads', ['code_key', 'asset_id', 'table_key', 'table_alias', 'spaced_code', 'hides_aliases'],
            'spellings', ';', 'spelling'
        ) }}) as candidates
        where case
            when not {{ holds('spaced_code', 'spelling') }} then false
            {%- for before in [
                "' '",
                "' ' || table_alias || ' .'",
                "' ' || table_key || ' .'",
                "'.' || table_key || ' .'",
            ] %}
            when {{ holds('spaced_code', before ~ ' || spelling') }} then true
            {%- endfor %}
            when not {{ holds('spaced_code', "'.' || spelling") }} then false
            when hides_aliases then true
            -- A quoted alias with punctuation in it cannot be told from another.
            else {{ finds(
                "coalesce(table_alias, table_key)", '[.]|' ~ patterns['punctuation']
            ) }}
        end
    ),

    code_columns as {{ dbt_impact.scanned_once() }} (
        select code_spellings.code_key, known.asset_id, known.column_name
        from code_spellings
        inner join column_spellings as known
            on code_spellings.asset_id = known.asset_id and code_spellings.spelling = known.spelling

        union all

        select code_key, asset_id, '*' as column_name
        from code_reads
        where reads_all
    )
{%- endmacro %}


{#
    Text as words between spaces, in which a plain search finds whole names. A word keeps
    the dot before it, so `o.id` is `o .id`. The star of `o.*` becomes a backtick, and a name that
    follows `as` gets a dot, so that it is not taken for a column.
#}
{% macro _spaced_words(text, patterns) %}
    {% set dotted = dbt_impact._replaced_all(text, {' as ': ' as.', '."': '.', '".': '.', '.*': '.` ', '.': ' .'}) %}
    {{ return(dbt_impact.replace_matches(dotted, patterns['punctuation'], ' ')) }}
{% endmacro %}


{# SQL for the text with each key of `replacements` replaced by its value, in order. #}
{% macro _replaced_all(text, replacements) %}
    {% set calls = [] %}
    {% for pair in replacements.items() %}
        {% do calls.append(', ' ~ dbt_impact.sql_literals(pair) | join(', ') ~ ')') %}
    {% endfor %}
    {{ return('replace(' * calls | length ~ text ~ calls | join) }}
{% endmacro %}
