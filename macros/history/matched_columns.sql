{#
    The columns of `columns` that each code names in the tables that it reads, as CTEs that end in
    `code_columns`. A star or a whole row is the column `*`. A column without a table before it
    counts for each of the query's tables that has it. Each alias of a table takes a pass over the
    code, so one with more than 20 is taken to be read whole.
#}
{% macro matched_columns(columns) -%}
    {%- set patterns = dbt_impact.sql_patterns() -%}
    {%- set holds = dbt_impact.text_holds -%}

    reading_codes as {{ dbt_impact.scanned_once() }} (
        select
            code_key,
            ' ' || {{ dbt_impact.spaced_words('code') }} || ' ' as spaced_code,
            {{ dbt_impact.replaced_all('code', {' ': '', '"': '', '\n': '', '\r': '', '\t': ''}) }} as packed_code,
            {{ dbt_impact.marked_operands('code', patterns) }} as operands,
            {{ dbt_impact.regex_finds('code', patterns['star']) }}
            or not {{ dbt_impact.regex_finds('code', patterns['chooses_columns']) }} as has_star,
            {{ dbt_impact.regex_finds('code', patterns['hides_aliases']) }} as hides_aliases
        from codes
        where not is_own and code_key in (select code_key from code_tables where is_read)
    ),

    table_aliases as (
        select distinct code_key, asset_id, table_key, is_whole, case when not is_whole then table_alias end as table_alias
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

    code_reads as {{ dbt_impact.scanned_once() }} (
        select
            table_aliases.code_key,
            table_aliases.asset_id,
            table_aliases.table_key,
            table_aliases.table_alias,
            reading_codes.spaced_code,
            reading_codes.hides_aliases,
            case
                {%- set row = 'coalesce(table_aliases.table_alias, table_aliases.table_key)' %}
                when reading_codes.has_star or table_aliases.is_whole then true
                when {{ holds('reading_codes.operands', "' ' || " ~ row ~ " || ' ='") }} then true
                when {{ holds('reading_codes.operands', "'= ' || " ~ row ~ " || ' '") }} then true
                when {{ holds('reading_codes.operands', "'` ' || " ~ row ~ " || ' '") }} then true
                else {{ dbt_impact.names_whole_row(
                    'reading_codes.packed_code', 'table_aliases.table_key', 'table_aliases.table_alias'
                ) }}
            end as reads_all
        from table_aliases
        inner join reading_codes on table_aliases.code_key = reading_codes.code_key
    ),

    column_spellings as {{ dbt_impact.scanned_once() }} (
        select asset_id, column_name, trim({{ dbt_impact.spaced_words(
            dbt_impact.replace_matches('lower(column_name)', patterns['loose_dot'], '.')
        ) }}) || ' ' as spelling
        from {{ columns }}
        union all
        select distinct asset_id, '*' as column_name, '` ' as spelling
        from {{ columns }}
    ),

    -- Lists, so that a code meets its table's columns one after another. Redshift's hold 64 KB.
    listed_reads as (
        select code_reads.*, lists.spellings
        from code_reads
        inner join (
            select asset_id, {{ dbt_impact.string_agg('spelling') }} as spellings
            from (
                select asset_id, spelling, floor(row_number() over (partition by asset_id order by spelling) / 200) as part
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
            else {{ dbt_impact.regex_finds(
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
{% macro spaced_words(text) %}
    {% set dotted = dbt_impact.replaced_all(text, {' as ': ' as.', '."': '.', '".': '.', '.*': '.` ', '.': ' .'}) %}
    {{ return(dbt_impact.replace_matches(dotted, dbt_impact.sql_patterns()['punctuation'], ' ')) }}
{% endmacro %}


{#
    Code as words between single spaces, with `=` for each comparison and a backtick for each keyword
    that an operand follows. A table's alias beside one, as in `o is distinct from b`, is its whole row.
#}
{% macro marked_operands(code, patterns) %}
    {% set compared = dbt_impact.replace_matches(dbt_impact.replaced_all(code, {'"': ''}), patterns['operator'], ' = ') %}
    {% set marked = dbt_impact.replace_matches(compared, patterns['before_operand'], ' ` ') %}
    {{ return(dbt_impact.replace_matches(marked ~ " || ' '", patterns['between_operands'], ' ')) }}
{% endmacro %}


{#
    Whether code without its spaces has a table's name or alias by itself, as in `to_json(o)`, or
    gives the alias a column list, which renames the columns by position. Both read every column.
#}
{% macro names_whole_row(code, name, alias) -%}
    {%- set holds = dbt_impact.text_holds -%}
    {%- set clauses = 'from|orderby|limit[0-9]|having|(?:ignore|respect)nulls' -%}
    case
        when {{ holds(code, "'(' || " ~ name ~ " || ')'") }} then true
        -- Between commas, a name is more likely to be in a list of tables.
        when {{ alias }} is null then {{ holds(code, "'select' || " ~ name ~ " || ','") }}
            or {{ dbt_impact.opens_expression(code, name, '::|as[^(]|' ~ clauses) }}
        when {{ holds(code, name ~ ' || ' ~ alias ~ " || '('") }} then true
        when {{ holds(code, name ~ " || 'as' || " ~ alias ~ " || '('") }} then true
        else {{ dbt_impact.opens_expression(code, alias, '[,)`;]|$|::|as|desc|' ~ clauses) }}
    end
{%- endmacro %}


{# Whether an expression in the code starts with `word`, and then has the pattern `following`. #}
{% macro opens_expression(code, word, following) %}
    {% set calls = [] %}
    {% for before in ['(', ',', 'select', 'distinct', 'selectasvalue'] %}
        {% do calls.append(", '" ~ before ~ "' || " ~ word ~ ", '`')") %}
    {% endfor %}
    {{ return(dbt_impact.regex_finds('replace(' * calls | length ~ code ~ calls | join, '`(?:' ~ following ~ ')')) }}
{% endmacro %}


{% macro replaced_all(text, replacements) %}
    {% set calls = [] %}
    {% for pair in replacements.items() %}
        {% do calls.append(', ' ~ dbt_impact.sql_literals(pair) | join(', ') ~ ')') %}
    {% endfor %}
    {{ return('replace(' * calls | length ~ text ~ calls | join) }}
{% endmacro %}
