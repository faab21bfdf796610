{% macro impact_search(text=none, format=none) %}
    {% do dbt_impact.print_answer('impact_search', format, {'text': text}, kwargs,
        find=dbt_impact._impact_search_answer, layout=dbt_impact.impact_search_blocks) %}
{% endmacro %}


{# The assets and columns whose names hold every word, the closest first. #}
{% macro _impact_search_answer(registry, text) %}
    {% set text, most = dbt_impact.text_argument('text', text, required=true)[:200], 25 %}
    {% set assets = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set query %}
        with candidates as (
            select asset_id, {{ dbt_impact.null_as() }} as column_name, name as own_name, name as full_name
            from {{ assets }}
            union all
            select assets.asset_id, known.column_name, known.column_name, assets.name || '.' || known.column_name
            from {{ dbt_impact.registry_table(registry, 'impact_columns') }} as known
            inner join {{ assets }} as assets on known.asset_id = assets.asset_id
        )

        select
            assets.asset_id, assets.name, candidates.column_name, assets.asset_type, assets.audience, assets.owner,
            count(*) over () as total
        from candidates
        inner join {{ assets }} as assets on candidates.asset_id = assets.asset_id
        {% set words = dbt_impact.sql_literals(modules.re.findall('[^\\s.]+', text) or [text]) %}
        where not assets.is_hidden
            {%- for word in words %}
            and {{ dbt_impact.text_holds('lower(candidates.full_name)', 'lower(' ~ word ~ ')') }}
            {%- endfor %}
            {#- A column counts only if a word is in its own name. #}
            and ({% for word in words -%}
                {{ 'or ' if not loop.first }}{{ dbt_impact.text_holds('lower(candidates.own_name)', 'lower(' ~ word ~ ')') }}
            {% endfor %})
        order by
            case when candidates.column_name is null then 0 else 1 end,
            length(candidates.own_name), lower(candidates.full_name), assets.asset_id
        limit {{ most }}
    {% endset %}
    {% set matches, total = dbt_impact.fetch_rows(query), [0] %}
    {% for row in matches %}
        {% do total.append(row.pop('total') | int) %}
        {% do row.update(column=row.pop('column_name')) %}
    {% endfor %}
    {{ return({
        'text': text, 'matches': matches, 'total': total[-1], 'gaps': [],
        'suggestion': dbt_impact.did_you_mean(text, 'select name from ' ~ assets) | trim or none if not matches else none,
    }) }}
{% endmacro %}
