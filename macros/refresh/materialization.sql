{#
    The package's one materialization. dbt's own would empty the registry under `--empty`, forget
    its memory under `--full-refresh`, and drop users' views on Postgres.

    A model's `meta.impact_build` picks the strategy:
      work     a private table, replaced whole
      table    a public table, whose rows are replaced in one step
      log      a table that is created once; a build appends the rows that the model selects
      view     a view, replaced in place
      publish  the step that makes a refresh visible: see publish.sql
    `meta.impact_rows` names a macro that returns more rows for a table, as dicts.
    `meta.impact_replaces` names a table of the first release whose rows this model and its parents took over.
#}
{% materialization impact, default %}
    {% set meta = model['config']['meta'] %}
    {% set strategy = meta['impact_build'] %}
    {% set target_relation = this.incorporate(type='view' if strategy == 'view' else 'table') %}
    {% set existing = load_cached_relation(this) %}
    {% set relations = [target_relation] %}
    {# After an upgrade, `--empty` keeps the older release's tables, from which a new one cannot be built. #}
    {% set refresh = dbt_impact.is_empty_or_sample() and not existing and dbt_impact.existing_table('impact_refresh') %}
    {% if dbt_impact.is_passed_over() or (refresh and dbt_impact.last_refresh_id(refresh)) %}
        {{ return({'relations': dbt_impact.pass_over(existing)}) }}
    {% endif %}

    {# `dbt clone` leaves views of another target's tables. Postgres would write through them. #}
    {% if existing and existing.is_view and strategy != 'view' %}
        {% do adapter.drop_relation(existing) %}
        {% set existing = none %}
    {% endif %}

    {# An adapter with query tags leaves it to each materialization to set them. #}
    {% set has_tags = unset_query_tag is defined %}
    {% set earlier_tag = set_query_tag() if has_tags else none %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% if existing and (dbt_impact.is_empty_or_sample() or (strategy != 'view' and dbt_impact.follows_kept_refresh())) %}
        {% call statement('main') %}select 1 as kept{% endcall %}
    {% elif strategy == 'view' %}
        {% call statement('main') %}{{ dbt_impact.view_statement(target_relation, sql, existing) }}{% endcall %}
    {% else %}
        {% set fresh = dbt_impact._build_beside(target_relation, sql, meta) %}
        {% if strategy == 'publish' %}
            {% do relations.extend(dbt_impact.publish_refresh(target_relation, fresh)) %}
            {% do adapter.drop_relation(fresh) %}
        {% elif strategy == 'work' or not existing %}
            {% do dbt_impact.put_in_place(target_relation, fresh, existing) %}
        {% elif strategy == 'log' %}
            {% do dbt_impact.append_rows(target_relation, fresh) %}
            {% do adapter.drop_relation(fresh) %}
        {% else %}
            {% do dbt_impact.replace_rows(target_relation, fresh) %}
            {% do adapter.drop_relation(fresh) %}
        {% endif %}
        {% do dbt_impact.empty_former_table(meta['impact_replaces']) if meta.get('impact_replaces') %}
    {% endif %}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(target_relation, config.get('grants'), should_revoke=existing is not none) %}
    {% do persist_docs(target_relation, model) %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% do unset_query_tag(earlier_tag) if has_tags %}

    {{ return({'relations': relations}) }}
{% endmaterialization %}


{# Build the model under a temporary name, so that a failure leaves the last good table. #}
{% macro _build_beside(target_relation, sql, meta) %}
    {#
        A temporary table that is still there may be one that another refresh is loading. It is dropped and the
        other name is used, so that refresh fails and cannot publish a table that has only some of its rows.
    #}
    {% set names, free = [], [] %}
    {% for suffix in ['__dbt_tmp', '__dbt_tmp2'] %}
        {% do names.append(target_relation.incorporate(path={'identifier': target_relation.identifier ~ suffix})) %}
        {% set left = load_cached_relation(names[-1]) %}
        {% do adapter.drop_relation(left) if left else free.append(names[-1]) %}
    {% endfor %}
    {% set fresh = free[0] if free else names[-1] %}

    {% set stamp = {'built_at': dbt_impact.timestamp_literal(run_started_at)} if meta['impact_build'] == 'work' else {} %}
    {% if stamp %}
        {% set sql %}
            select model.*, {{ stamp['built_at'] }} as built_at
            from ({{ '\n' ~ sql ~ '\n' }}) as model
        {% endset %}
    {% endif %}
    {% set query = dbt_impact.run_searches(sql) %}
    {% do dbt_impact.create_table(fresh, query['sql'], 'main') %}
    {% do dbt_impact.drop_scratch(query) %}

    {% if dbt_impact.is_empty_or_sample() %}
        {% do dbt_impact.delete_rows(fresh, '1 = 1') %}
    {% elif meta.get('impact_rows') %}
        {% do dbt_impact.insert_rows(fresh, dbt_impact[meta['impact_rows']](), stamp, are_plain=meta['impact_build'] == 'work') %}
    {% endif %}
    {{ return(fresh) }}
{% endmacro %}
