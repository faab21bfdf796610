{# dbt-redshift is built on dbt-postgres, but so little of their SQL is alike that this starts from the defaults. #}
{% macro redshift__impact_dialect() %}
    {% set super_text -%}
        case
            when json_typeof({name}) = 'string' then cast({name} as varchar(65535))
            when json_typeof({name}) != 'null' then json_serialize({name})
        end
    {%- endset %}
    {# Redshift unnests a column, and no expression. #}
    {% set select_pieces -%}
        select {kept}, cast(each_piece as varchar(65535)) as {alias}
        from (
            select {kept}, split_to_array({text}, {separator}) as all_pieces from {relation}
        ) as split_rows, split_rows.all_pieces as each_piece
    {%- endset %}
    {# No function lists matches. So each is fenced with one control character and marked with another. #}
    {% set select_matches -%}
        select {kept}, substring(marked_piece, 2) as {alias}
        from ({{ select_pieces | replace('{alias}', 'marked_piece') | replace('{separator}', "'\\001'") | replace(
            '{text}', "regexp_replace({text}, '(?-m)({unquoted})', '\\001\\002$1\\001', 1, 'p')"
        ) }}) as marked_pieces
        where left(marked_piece, 1) = '\002'
    {%- endset %}
    {#
        load_limits       At four bytes a character, a statement stays under 16 MB and a value under 65,535 bytes.
        string_escapes    dbt-redshift's lexer takes the end of '\\' for an escaped quote, and would then cut the
                          statement at a `;` in the next string. So a backslash is spelled in octal.
        scanned_once      Redshift itself keeps the rows of a CTE that has several readers.
        sql_type, digest  TEXT, which dbt's string type and its `hash` use, holds only 256 bytes.
        castable_cell     A boolean has no cast to text, and that of a SUPER object or array is null.
        regex_*           The flag `p` reads a pattern as PCRE. `(?-m)` ties ^ and $ to the ends of the whole text.
        utc_clock         `current_timestamp` runs only on the leader node, and `sysdate` is in the session's zone.
        prepare_json      Without it, a path is read in lower case and never finds `eventTime`.
        json_of_kind      Only a bare path can be unnested, and a value of the wrong kind gives no rows by itself.
        replace_rows      Replacing the table would drop users' views. A flag can leave out dbt's own transaction.
    #}
    {{ return({
        'engine': 'redshift',
        'load_limits': {'rows': 10000, 'characters': 3000000, 'description': 16000},
        'string_escapes': {'backslash': '\\134', 'quote': "''", 'newline': '\n'},
        'scanned_once': '',
        'sql_type': {'text': 'varchar(65535)', 'number': 'numeric(28, 6)'},
        'listed_rows': 'unions',
        'castable_cell': {
            'boolean': "case when {name} then 'true' when not {name} then 'false' end",
            'super': super_text,
            'other': '{name}',
        },
        'trim_characters': 'btrim({text}, {characters})',
        'joined': 'listagg({expression}, {separator}) within group (order by {order_by})',
        'digest': 'md5({text})',
        'select_pieces': select_pieces,
        'select_matches': select_matches,
        'regex_syntax': 'pcre',
        'regex_finds': "(regexp_instr({text}, '(?-m){unquoted}', 1, 1, 0, 'p') > 0)",
        'regex_group': "nullif(regexp_substr({text}, '(?-m){unquoted}', 1, 1, 'pe'), '')",
        'replace_matches': "regexp_replace({text}, '(?-m){unquoted}', {replacement}, 1, 'p')",
        'utc_clock': "(cast(sysdate as timestamptz) at time zone 'UTC')",
        'prepare_json': 'set enable_case_sensitive_super_attribute to true',
        'try_json': 'case when can_json_parse({text}) then json_parse({text}) end',
        'json_at': '{document}.{path}',
        'json_text': super_text | replace('{name}', '{document}.{path}'),
        'json_kind': 'json_typeof({value})',
        'json_of_kind': '{value}',
        'join_json_items': 'left join {array} as {alias}_item on true',
        'join_json_members': ', unpivot {object} as {alias}_value at {alias}_key',
        'joined_json': '{alias}_{part}',
        'create_table_statement': dbt_impact.redshift_create_table,
        'replace_rows': 'refill',
        'before_refill': 'begin',
        'after_refill': 'commit',
        'rename_statement': {
            'materialized view':
                '-- Redshift cannot rename a materialized view. Revoke SELECT on it in place of a tombstone.',
            'other': 'alter table {path} rename to {quoted_name};',
        },
        'drop_statement': {'external table': 'drop table {path};', 'other': 'drop {type} {path};'},
        'warehouse_columns': dbt_impact.redshift_columns,
        'warehouse_relations': dbt_impact.redshift_relations,
        'warehouse_definitions': dbt_impact.redshift_definitions,
        'relation_exists': 'is in svv_tables',
        'try_queries': dbt_impact.redshift_try_queries,
    }) }}
{% endmacro %}
