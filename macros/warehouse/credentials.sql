{# Producers put connection strings and signed URLs into namespaces and names. The registry keeps no credential of theirs. #}

{# The SQL `text` without credentials. `is_name` spares what looks like a login only in an address, as in a job `deploy:web@prod`. #}
{% macro without_credentials(text, is_name=false) %}
    {% set cleaned = namespace(sql=text) %}
    {% for pattern, replacement in dbt_impact.credential_patterns(is_name) %}
        {% set cleaned.sql = dbt_impact.replace_matches(cleaned.sql, pattern, replacement) %}
    {% endfor %}
    {# Few texts hold either sign, and the long patterns are slow. #}
    {{ return('case when ' ~ dbt_impact.regex_finds(text, '[@=]') ~ ' then ' ~ cleaned.sql ~ ' else ' ~ text ~ ' end') }}
{% endmacro %}


{#
    Each pattern with its replacement, in order. A user name goes with its password, so that two
    logins to one database name one dataset. A value may hold any character but its own separator.
#}
{% macro credential_patterns(is_name=false) %}
    {% set words = {
        'anywhere': 'passw|passphrase|secret|token|signature|credential',
        'at_end': 'pass|passcode|pwd|key|keyid|auth|authorization|jwt',
        'whole': 'sig|sas|code|user|username|uid|odbc_connect',
        'password': 'password|passwd|pwd|secret|accountkey',
    } %}
    {# Not every engine has a flag to ignore case. #}
    {% for name, word in words.items() %}
        {% set letters = [] %}
        {% for letter in word %}
            {% do letters.append('[' ~ letter ~ letter | upper ~ ']' if letter.isalpha() else letter) %}
        {% endfor %}
        {% do words.update({name: letters | join}) %}
    {% endfor %}
    {% set part = '[a-zA-Z0-9_. -]*' %}
    {% set key = '(?:' ~ part ~ '(?:(?:' ~ words['anywhere'] ~ ')' ~ part ~ '|' ~ words['at_end'] ~ ')|' ~ words['whole'] ~ ') *=' %}
    {% set password = '(?:^|[,:/( ])[a-zA-Z_]*(?:' ~ words['password'] ~ ') *=' %}

    {{ return([
        ('&' ~ key ~ '[^&]*', ''),
        ('[?#]' ~ key ~ '[^&]*$', ''),
        ('([?#])' ~ key ~ '[^&]*&', '\\1'),
        ('(?:; *' ~ key ~ '|' ~ password ~ ') *(?:[{](?:[^}]|[}][}])*[}]|"[^"]*"|\'[^\']*\')?[^;]*', ''),
        ('((?:abfss?|wasbs?|oci)://[^/:@]*@|://)(?:[^/:;?.\\s]*:[^\\s]*@|[^/:;?\\s]*:(?:[^0-9\\s]|[0-9]+[^0-9/;?\\s])[^\\s]*@|[^/;?\\s]*@)?', '\\1'),
        ('(:(?:thin|oci8?):)[^@\\s][^\\s]*@', '\\1@'),
    ] + ([] if is_name else [('^([^/:@\\s]+)[:/][^/:\\s]+@', '\\1@')])) }}
{% endmacro %}
