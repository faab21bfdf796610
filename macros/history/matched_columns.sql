{#
    The columns of `columns` that each code names in the tables that it reads, as CTEs that end in
    `code_columns`. A star or a whole row is the column `*`. A column without a table before it
    counts for each of the query's tables that has it. Each alias of a table takes a pass over the
    code, so one with more than 20 is taken to be read whole.
#}
{% macro matched_columns(columns) -%}
    {%- set patterns = dbt_impact.sql_patterns() -%}
    {%- set holds, finds, replace = dbt_impact.text_holds, dbt_impact.regex_finds, dbt_impact.replace_matches -%}

    -- `packed_code` is the code without spaces.
    reading_codes as {{ dbt_impact.scanned_once() }} (
        select
            code_key,
            code,
            {{ dbt_impact._replaced_all('code', dict.fromkeys(' "\n\r\t', '')) }} as packed_code,
            {{ finds('code', patterns['star']) }}
            or not {{ finds('code', patterns['chooses_columns']) }} as has_star,
            case when is_ordinary then false else {{ finds('code', patterns['hides_aliases']) }} end as hides_aliases
        from codes
        where not is_own and code_key in (select code_key from code_tables where is_read)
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

    -- The word that a code must have to name a column: the first of its name, by itself or after a dot.
    -- An odd name is not one plain word, as "valid from" is not.
    column_words as {{ dbt_impact.scanned_once() }} (
        {%- for dot in ['', '.'] %}
        {{ 'union all' if not loop.first }}
        select
            asset_id,
            column_name,
            spelling,
            {{ "'.' || " if dot }}{{ replace('spelling', ' [\\s\\S]*', '') }} as word,
            not {{ finds('spelling', '^[^ .]+ $') }} as is_odd
        from column_spellings
        {%- endfor %}
    ),

    table_aliases as (
        select distinct
            code_key, asset_id, table_key, has_odd_column, is_whole,
            case when not is_whole then table_alias end as table_alias
        from (
            select
                code_key,
                code_tables.asset_id,
                table_key,
                table_alias,
                odd_tables.asset_id is not null as has_odd_column,
                reads_whole or count(*) over (partition by code_key, code_tables.asset_id) > 20 as is_whole
            from code_tables
            left join (select distinct asset_id from column_words where is_odd) as odd_tables
                on code_tables.asset_id = odd_tables.asset_id
            where is_read
        ) as all_aliases
    ),
    {%- set row = 'coalesce(table_alias, table_key)' %}
    {%- set unquoted_code = dbt_impact._replaced_all('code', {'"': ''}) %}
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
            -- A quoted alias with punctuation in it cannot be told from another.
            hides_aliases or {{ finds(row, '[.]|' ~ patterns['punctuation']) }} as takes_any_qualifier,
            table_key || coalesce(table_alias, '') like '% %' as has_spaced_name,
            has_odd_column,
            case
                when has_star or is_whole then true
                -- The whole row is an operand, as in `o is distinct from b`.
                when {{ finds(
                    'replace(' ~ unquoted_code ~ ', ' ~ row ~ ", 'X' || " ~ row ~ " || 'X')", patterns['is_operand']
                ) }} and not {{ finds(row, patterns['is_keyword']) }} then true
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

    {% set code_pieces = dbt_impact.select_pieces(
        'reading_codes', ['code_key'], "replace(code, ' as ', ' as.')", ' ', 'piece'
    ) -%}

    -- A piece is what stands between two spaces, such as `sum(o.amount)`. Even codes that differ share most
    -- of their pieces, so each is taken apart once. In `pairs`, a word has the one before it: `o,.amount`.
    -- The key spares a long piece from being copied for each of its words.
    pieces as {{ dbt_impact.scanned_once() }} (
        select
            {{ dbt_impact.text_key('piece') }} as piece_key,
            {{ replace(dbt_impact._spaced_words('piece', patterns) ~ " || ' '", '([^ ]+) ', '\\1 \\1,') }} as pairs
        from (select distinct piece from ({{ code_pieces }}) as all_pieces) as distinct_pieces
    ),

    -- The `qualifier` is what stands before a word's dot, and null for a word without one.
    piece_words as {{ dbt_impact.scanned_once() }} (
        select distinct
            piece_key, word, case when word like '.%' then {{ replace('pair', ',[^,]*$|^[^,]*$', '') }} end as qualifier
        from (
            select piece_key, pair, {{ replace('pair', '^[^,]*,', '') }} as word
            from ({{ dbt_impact.select_pieces('pieces', ['piece_key'], 'pairs', ' ', 'pair') }}) as all_pairs
        ) as all_words
        where word in (select word from column_words)
    ),

    -- The codes are split again, since all their pieces would take far more memory than they do.
    code_words as {{ dbt_impact.scanned_once() }} (
        select distinct all_pieces.code_key, piece_words.qualifier, piece_words.word
        from ({{ code_pieces }}) as all_pieces
        inner join piece_words on {{ dbt_impact.text_key('all_pieces.piece') }} = piece_words.piece_key
    ),

    -- An odd column, or a table or alias with a space in it, may span pieces. It is sought in the whole code.
    spaced_codes as {{ dbt_impact.scanned_once() }} (
        select code_key, ' ' || {{ dbt_impact._spaced_words('code', patterns) }} || ' ' as spaced_code
        from reading_codes
        where code_key in (select code_key from code_reads where has_odd_column or has_spaced_name)
    ),

    -- Each word beside the tables that it may be a column of. A step of its own, so that no plan
    -- joins a word to the columns of all tables first.
    table_words as {{ dbt_impact.scanned_once() }} (
        select code_key, asset_id, table_key, table_alias, takes_any_qualifier, has_spaced_name, word, fits_table
        from (
            select
                code_reads.*,
                word,
                spaced_codes.code_key is not null as is_searched,
                qualifier is null or takes_any_qualifier
                or qualifier in (table_alias, table_key, '.' || table_key) as fits_table
            from code_words
            inner join code_reads on code_words.code_key = code_reads.code_key
            left join spaced_codes on code_reads.code_key = spaced_codes.code_key
        ) as all_table_words
        where fits_table or is_searched
    ),

    code_columns as {{ dbt_impact.scanned_once() }} (
        select table_words.code_key, table_words.asset_id, column_words.column_name
        from table_words
        inner join column_words on table_words.asset_id = column_words.asset_id and table_words.word = column_words.word
        left join spaced_codes on table_words.code_key = spaced_codes.code_key
        where case
            when not (is_odd or has_spaced_name) then fits_table
            {%- for before in [
                "' '",
                "' ' || table_alias || ' .'",
                "' ' || table_key || ' .'",
                "'.' || table_key || ' .'",
            ] %}
            when {{ holds('spaced_code', before ~ ' || spelling') }} then true
            {%- endfor %}
            else takes_any_qualifier and {{ holds('spaced_code', "'.' || spelling") }}
        end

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
