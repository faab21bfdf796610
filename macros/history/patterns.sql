{#
    The regular expressions that read a query's text, which is in lower case. They use only what
    RE2 and POSIX engines share. Where text is ambiguous they see a read rather than miss one.

    They cannot look ahead, so a backtick is first put before each keyword that starts a clause.
    A pattern can then run "up to the next clause", and never takes `join` for an alias.
#}
{% macro sql_patterns() %}
    {% set quoted = '"(?:[^"]|"")*"' %}
    {% set word = '(?:' ~ quoted ~ '|[^\\s!"#%-/:-@\\[-^`{-~]+)' %}
    {# BigQuery allows `my-project.sales.orders` without quotes, and Snowflake `shop..orders`. #}
    {% set name = '(?:[0-9a-z]+-)*' ~ word ~ '(?:[.]+' ~ word ~ ')*' %}
    {% set alias = '(?:\\s*[*])?\\s+(?:as\\b\\s*)?' %}
    {% set list = '(?:"[^"]*"|[^`();"]|[(](?:"[^"]*"|[^`()"]|[(][^`()]*[)])*[)])*' %}
    {% set opens_list = '(?:by|set|values|returning|drop|vacuum)' %}
    {% set brackets = '[(]' ~ '(?:[^()]|[(]' * 5 ~ '[^()]*' ~ '[)])*' * 5 ~ '[)]' %}
    {% set after_no_count = '(?:[^t\\s]|[^n]t|[^u]nt)' %}
    {% set remark = '(?:[^*/]|[*]+[^*/]|/+[^*/])*' %}

    {% set escaped_string = "'(?:[^'\\\\]|\\\\[\\s\\S]|'')*'" %}
    {% set has_escapes = dbt_impact.string_escapes()['backslash'] != '\\' %}
    {# Where a backslash escapes, double quotes around one are a string, and not a name to keep. #}
    {% set kept = '"(?:[^"\\\\]|"")*"' if has_escapes else quoted %}
    {% set string = escaped_string ~ '|"[^"\\\\]*\\\\[\\s\\S](?:[^"\\\\]|\\\\[\\s\\S])*"' if has_escapes else "'[^']*'" %}
    {% set quirks = dbt_impact.text_quirks() %}
    {% set long_strings = [] %}
    {% for quote in ["'", '"'] if 'triple_quotes' in quirks %}
        {% do long_strings.append('Q{3}(?:Q{0,2}(?:[^Q\\\\]|\\\\[\\s\\S]))*Q{3}' | replace('Q', quote)) %}
    {% endfor %}
    {% set before_read = '(?:(?:`(?:from|join|table)\\b|,)[\\s(]*|`using\\s+'
        ~ '|\\b(?:pivot|unpivot|summarize|clone)\\s+)(?:only\\b[\\s(]*)?' %}
    {% set before_write = '\\b(?:delete\\s+`from|into|update|(?:create|replace|temp|temporary|unlogged'
        ~ '|transient|drop|alter|truncate|lock|on|analyze|describe)\\s+`table|truncate)'
        ~ '\\s+(?:if\\s+(?:not\\s+)?exists\\s+)?' %}

    {% set query_function = '\\b(?:(?:from|join)\\s+query|query_table)\\s*[(]' %}
    {% set in_block = '\\bbegin\\s(?:[\\s\\S]*(?:;|\\b(?:then|else|loop|query|in|for)\\s))?\\s*execute\\b' %}

    {% set patterns = {
        'prose': (long_strings + [
            '(' ~ kept ~ '|`[^`]*`|\\b(?:do|immediate)\\s*[$]\\w*[$])',
            '(?:' ~ dbt_impact.line_comments() | join('|') ~ ')[^\\n\\r]*',
            '/[*]' ~ remark ~ '(?:/+[*]' ~ remark ~ '[*]+/' ~ remark ~ ')+[*]+/' if 'flat_comments' not in quirks,
            '/[*](?:[^*]|[*]+[^*/])*[*]+/',
            '\\be' ~ escaped_string if not has_escapes,
            string,
            '[$][$](?:[^$]|[$][^$])*[$][$]',
            '[$][a-z_]\\w*[$](?:[^$]|[$][^a-z_$])*[$][a-z_]\\w*[$]',
            '[=<>]\\s*-?[0-9][0-9.]*\\b|\\bin\\s*[(][0-9,\\s]+[)]',
        ]) | select | join('|'),
        'name_in_string': "\\b(?:identifier|table)\\s*[(]\\s*'([\\w.$\"`]+)'\\s*[)]",
        'runs_string': [
            '\\bexecute\\s+immediate\\s*(?:[^$\\s]|$)',
            in_block,
            query_function,
            '\\b(?:unload|dblink\\w*|crosstab|(?:query|table)_to_xml\\w*)\\s*[(]',
            "^\\s*do\\s*(?:[';]|language|$)",
        ] | join('|'),
        'string_marks': "'|[$]\\w*[$]|\\\\[nrt]|\\b(?:query_table|table_to_xml\\w*|identifier)\\s*[(][\\s\\[]*",
        'name_at_run_time': '\\bidentifier\\s*[(]|\\b(?:from|join)\\s+table\\s*[(]\\s*[$:?]|' ~ query_function ~ '[\\s\\[,]*[^\\s\\[\\],)]',
        'sql_at_run_time': '\\bexecute\\s+immediate\\s+(?:[^\\s;$iu]|[$]\\w+(?:[\\s;]|$)|i[^n]|u[^s])|'
            ~ in_block ~ '\\s+(?:[|(_a-hj-tv-z]|i[^nm]|u[^s])'
            ~ '|\\b(?:dblink|crosstab|query_to_xml)\\s*[(](?:[^(),]*,)?\\s*(?:[|]|format\\b|concat\\b)',
        'ends_open': '(?:[.]{3}|…|,|\\b(?:select|from|join|where|and|or|by))\\s*$',
        'open_string': '^(?:[^"' ~ "']" ~ '|"[^"]*")*' ~ "'",
        'only_values': '^\\s*insert\\s+into\\s+' ~ name ~ '\\s*(?:[(][^()]*[)]\\s*)?values\\b',
        'exports': '^\\s*(?:unload\\b|export\\s+data\\b|copy\\s+into\\s+(?:@|from\\b)|copy\\b[\\s\\S]*\\bto\\s*(?:[(;]|with\\b|program\\b|csv\\b|$))',
        'view_header': '^\\s*create\\s[^()]*(?:[(][^()]*[)][^()]*)?\\bas\\s+with\\s',
        'call': '(?:\\b(?:function|procedure|macro|exists)\\s+)?' ~ name ~ '\\s*[(]',
        'called': '^(' ~ name ~ ')\\s*[(]',
        'odd_space': '[\u00a0\u2000-\u200b\u202f\u205f\u3000\ufeff]',
        'loose_dot': '\\s+[.]\\s*|[.]\\s+',
        'keyword': '\\b(select|from|join|using|table)\\b',
        'phrase': [
            before_read ~ name ~ '(?:' ~ alias ~ word ~ ')?',
            '\\bcopy\\s+' ~ name ~ '\\s*(?:[(][^()]*[)]\\s*)?\\bto\\b',
            before_write ~ name ~ list,
            '(?:`select|\\b' ~ opens_list ~ ')\\b' ~ list,
            '[.]' ~ opens_list ~ '\\b',
            '(?:^|;)\\s*(?:grant|revoke)\\s[^;]*',
            '\\b(?:distinct|extract\\s*[(]\\s*\\w+)\\s+`from',
            quoted,
        ] | join('|'),
        'is_read': '^(?:' ~ before_read ~ '|copy\\s)',
        'reads_whole': '^(?:`table|pivot|unpivot|summarize|clone)\\b|^copy\\s[^(]*$',
        'table': '^(?:' ~ before_read ~ '|copy\\s+|' ~ before_write ~ ')(' ~ name ~ ')',
        'alias': '^' ~ before_read ~ name ~ alias ~ '(' ~ word ~ ')$',
        'ends_in_keyword': '\\s(?:where|on|group|order|having|limit|offset|fetch|for|window|qualify|union|except'
            ~ '|intersect|left|right|inner|full|cross|natural|when|with|returning|tablesample)$',
        'opens_with_ctes': '^\\s*with\\s[^;]*;?\\s*$',
        'cte': '(?:^\\s*with\\s|,)\\s*' ~ word ~ '\\s+as\\s*' ~ brackets,
        'cte_name': '^(?:\\s*with\\s|,)\\s*(' ~ word ~ ')',
        'punctuation': '[\\t\\n\\r\\f!"#%-,/:-@\\[-^{-~-]+',
        'operator': '[=<>!|]+|\\b(?:is|in|between)\\b',
        'before_operand': '\\b(?:where|and|or|on|not|case|when|then|else|by|having|distinct\\s+from)\\b',
        'between_operands': '[\\s#%-,/:;?@\\[-^{-~-]+',
        'star': [
            '(?:\\b(?:select|distinct|all|returning|top\\s+\\d+|struct|set|insert)|[,{])\\s*[*]',
            '[)]\\s*[*]\\s*(?:,|from\\b)',
            '(?:^|[;(]|\\b(?:as|union|except|intersect|all))\\s*from\\b',
            '\\binsert\\s+into\\s+' ~ name ~ '\\s*(?:[(][^()]*[)]\\s*|\\bby\\s+\\w+\\s+)?\\bfrom\\b',
            after_no_count ~ '\\s*[(]\\s*[*]',
            '\\bthen\\s+(?:insert|update)\\s+(?:row|all|by)\\b',
            '\\bcolumns\\s*[(]|\\bnatural\\s|#[0-9]',
            '\\bas\\s*' ~ brackets ~ '\\s*from\\b',
        ] | join('|'),
        'chooses_columns': '\\b(?:select|update|delete|merge)\\b|\\bcopy\\s[^()]*[(]',
        'hides_aliases': '\\b(?:from|join)\\s*[(][\\s(]*' ~ name ~ '(?:' ~ alias ~ word ~ ')?(?:\\s+\\w+)?(?:\\s+outer)?\\s+join\\b'
            ~ '|\\b(?:at|before)\\s*[(]|\\bas\\s+of\\b|\\b(?:tablesample|pivot|unpivot)\\b',
    } %}
    {% for key in patterns %}
        {% do patterns.update({key: dbt_impact.scan_pattern(patterns[key])}) %}
    {% endfor %}
    {{ return(patterns) }}
{% endmacro %}
