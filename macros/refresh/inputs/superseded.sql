{# Whether a name is a team, a mailing list or a placeholder. Paging one at 06:40 reaches nobody in particular. #}
{% macro is_team_alias(name) %}
    {{ return(dbt_impact.regex_finds(
        'lower(' ~ name ~ ')',
        '^#|^@[^ ]+/|^(none|n/?a|todo|nobody|[-?]+)$|^([^@]*[^a-z@]|@)?(team|squad|group|crew|guild|dept|department|data|analytics'
        ~ '|engineering|platform|bi|ops|finance|marketing|sales|growth|support|admins?|on-?call'
        ~ '|everyone|owners|tbd|unknown)([^a-z]|$)'
    )) }}
{% endmacro %}


{% macro header_key(header) %}
    {{ return(modules.re.sub('[\\s_-]+', '_', header | replace('\ufeff', '') | trim | lower)) }}
{% endmacro %}


{# How an error refers to an input. #}
{% macro input_label(var_name) %}
    {{ return(dbt_impact.get_var(var_name) ~ ' (' ~ var_name ~ ')') }}
{% endmacro %}


{# The node of the seed that an input var names, or none if it names something else. #}
{% macro input_seed(var_name) %}
    {{ return(graph.nodes.get('seed.' ~ project_name ~ '.' ~ dbt_impact.get_var(var_name))) }}
{% endmacro %}


{# A name as an item of such a list, in quotes if a list, dbt's loader or a spreadsheet would make something else of it. #}
{% macro list_item(name) %}
    {% set is_fragile = modules.re.search('(?i);|^[-+=@".\\d\\s]|\\s$|^(null|true|false)$', name) %}
    {{ return('"' ~ name | replace('"', '""') ~ '"' if is_fragile else name) }}
{% endmacro %}


{# SQL for a name as an item of a list that only the package and BI tools read. #}
{% macro as_list_item(name) -%}
    case
        when {{ name }} like '%;%' or {{ name }} like '"%' then '"' || replace({{ name }}, '"', '""') || '"'
        else {{ name }}
    end
{%- endmacro %}


{# The names in a list that was fetched. #}
{% macro list_items(text) %}
    {% set names = [] %}
    {% for quoted, plain in modules.re.findall('"((?:[^"]|"")+)"|([^;]+)', text or '') %}
        {% do names.append(plain or quoted | replace('""', '"')) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro seed_file(seed, wanted, required) %}
    {% set header = dbt_impact.seed_header('impact_assets_input' if 'name' in wanted else 'impact_edges_input', wanted, required) %}
    {{ return(header and dict(header, header=header['names'])) }}
{% endmacro %}
