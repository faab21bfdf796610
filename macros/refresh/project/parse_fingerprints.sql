{#
    What a parse of each model holds for, by its id. `dbt-impact parse` writes the same `parse_fingerprint`
    into its seed: 12 digits for the model itself, 10 for the macros that it uses, and 10 for the values.
#}
{% macro parse_fingerprints(nodes) %}
    {% set index = dbt_impact.uses_index() %}
    {# A hook is judged by the macros that it names, as those are all that the parser reads. #}
    {% set hook_index = dict(index, any_macro=[], steps={}, facts={}) %}
    {% set hooks = dbt_impact.project_hooks(hook_index, nodes) %}
    {% set models = nodes | selectattr('resource_type', 'in', ['model', 'snapshot']) | list %}
    {% set fingerprints = {} %}
    {% for node, code in zip(models, dbt_impact.node_codes(models)) %}
        {% set config = node['config'] %}
        {% set own_hooks = hooks['of'].get(node['unique_id'], []) %}
        {% set facts = dbt_impact.used_facts(index, dbt_impact.template_uses(index, code or ''), node['package_name']) %}
        {% set macros, values = set(facts['macros']), set(facts['values']) %}
        {% for hook in own_hooks %}
            {% do macros.update(hooks['facts'][node['package_name'], hook]['macros']) %}
            {% do values.update(hooks['facts'][node['package_name'], hook]['values']) %}
        {% endfor %}
        {% set writers = set(
            hooks['into'].get(node['name'] | lower, []) + hooks['into'].get(node['alias'] | lower, [])
        ) | sort if hooks['into'] else [] %}
        {% for writer in writers %}
            {% do macros.update(hooks['facts'][writer]['macros']) %}
            {# A var may name the tables. The environment mostly gives such a hook its credentials. #}
            {% for pair in hooks['facts'][writer]['values'] if pair[0].startswith('var ') %}
                {% do values.add(pair) %}
            {% endfor %}
        {% endfor %}
        {% if not index['builtins'] and (node['depends_on']['macros'] or '{%' in code | string) %}
            {% do macros.add(('macros', 'unreadable')) %}
        {% endif %}
        {% set macros, values = macros | sort, values | sort %}

        {% set parents = set(node['depends_on']['nodes']) | sort(case_sensitive=true) %}
        {% set shape = config['materialized'] if config['materialized'] in ('ephemeral', 'incremental', 'snapshot') else 'relation' %}
        {% set settings = [] %}
        {% for key in [
            'unique_key', 'incremental_strategy', 'incremental_predicates', 'merge_update_columns',
            'merge_exclude_columns', 'strategy', 'updated_at', 'check_cols', 'sql_header',
            'predicates', 'partition_by', 'partitioned_by', 'event_time', 'cluster_by', 'clustered_by',
            'liquid_clustered_by', 'sort', 'dist', 'order_by', 'indexes', 'hard_deletes',
        ] %}
            {% do settings.append(config[key] or none) %}
        {% endfor %}
        {% set read = dbt_impact.properties_read(node, parents, facts['uses'])
            if config['incremental_strategy'] == 'microbatch' or ('properties', '') in facts['uses'] else [[], {}, []] %}
        {% set own = [
            code, parents, shape, settings,
            true if config['contract'] and config['contract']['enforced'] else false,
            config['snapshot_meta_column_names'].values() | select | sort(case_sensitive=true)
                if config['snapshot_meta_column_names'] else [],
            read[0], own_hooks, writers | map('last') | list, read[1], read[2],
        ] %}
        {% do fingerprints.update({node['unique_id']: {
            'parse_fingerprint': local_md5(tojson(own, sort_keys=true))[:12]
                ~ local_md5(tojson(macros))[:10] ~ local_md5(tojson(values))[:10],
            'parse_values': (values | map('first') | join(', '))[:200] or none,
            'v1_fingerprints': none if macros or values or writers or read[2]
                else dbt_impact.v1_fingerprints(node, [code, parents, shape, settings[:9]]),
        }}) %}
    {% endfor %}
    {{ return(fingerprints) }}
{% endmacro %}


{#
    The hooks that could change what a table holds: those `of` each node, and those that could write `into`
    a table of each name, with their packages. A hook may fill another model than its own. The `facts` of
    each are what it uses.
#}
{% macro project_hooks(index, nodes) %}
    {% set re = modules.re %}
    {% set harmless = re.compile(
        '\\s*(?:(?:\\{\\{-?\\s*dbt_impact\\.\\w+\\([^(){}]*\\)\\s*-?\\}\\}'
        ~ '|(?:grant|revoke|analyze|vacuum|optimize|comment\\s+on)\\b(?:[^;{]'
        ~ '|\\{\\{\\s*(?:this(?:\\.\\w+)?|target\\.\\w+|(?:env_)?var\\([^(){}]*\\))\\s*\\}\\})*(?:;|\\Z))\\s*)*', re.I
    ) %}
    {% set hooks = {'of': {}, 'into': {}, 'facts': {}} %}
    {% set operations = (graph.nodes.values() if execute else []) | selectattr('resource_type', 'eq', 'operation') | list %}
    {% set distinct = set(zip(operations | map(attribute='package_name'), dbt_impact.node_codes(operations) | map('string'))) %}
    {% for node in nodes if node['resource_type'] in ('model', 'snapshot', 'seed') %}
        {% set config = node['config'] %}
        {% for hook in (config['pre-hook'] or config['pre_hook'] or []) + (config['post-hook'] or config['post_hook'] or [])
            if not harmless.fullmatch(hook['sql']) %}
            {% do hooks['of'].setdefault(node['unique_id'], []).append(hook['sql']) %}
            {% do distinct.add((node['package_name'], hook['sql'])) %}
        {% endfor %}
    {% endfor %}

    {% for package, hook in distinct %}
        {% set facts = dbt_impact.used_facts(index, dbt_impact.template_uses(index, hook), package) %}
        {% do hooks['facts'].update({(package, hook): facts}) %}
        {% set texts = facts['texts'] %}
        {% set names = set([]) %}
        {% set computed = [] %}
        {% for text in [hook] + texts %}
            {% for table in re.findall(
                '(?s)\\b(?:into|overwrite|delete\\s+from|copy|insert|merge|delete|update|(?:replace|alter|truncate)\\s+(?:table|view))'
                ~ '\\s+(?:(?:into|overwrite|from|table|only|if\\s+exists)\\s+)*((?:\\{\\{.*?\\}\\}|[^\\s(;{])+)', text | lower
            ) %}
                {% do names.update(re.findall('\\w+', table)) %}
                {% do computed.append(table) if not re.fullmatch(
                    '[\\w.`"\\[\\]-]+|.*\\}\\}.*\\.[`"]?\\w+[`"]?|\\{\\{\\s*this\\s*\\}\\}|.*ref\\(\\s*[\'"].*', table
                ) %}
            {% endfor %}
        {% endfor %}
        {# A table that Jinja supplies could be any that the texts quote. #}
        {% if computed %}
            {% do names.update(re.findall('(?m)(?:^|[\'".])(\\w+)(?=[\'"]|$)', ([hook] + texts) | join('\n') | lower)) %}
        {% endif %}
        {% for name in names %}
            {% do hooks['into'].setdefault(name, []).append((package, hook)) %}
        {% endfor %}
    {% endfor %}
    {{ return(hooks) }}
{% endmacro %}


{#
    What a model takes from YAML: the event times by which a microbatch filters its parents, the configs that
    it gets by name, and what it is likely to take from `model` or `graph`.
#}
{% macro properties_read(node, parent_ids, uses) %}
    {% set event_times, configs, properties = [], {}, [] %}
    {% for kind, name in uses if kind == 'config' %}
        {% do configs.update({name: (node['config'].get(name) or '') | string}) %}
    {% endfor %}
    {% for id in [node['unique_id']] + parent_ids if id in graph.nodes or id in graph.sources %}
        {% set asset = graph.nodes.get(id) or graph.sources[id] %}
        {% if not loop.first and node['config']['incremental_strategy'] == 'microbatch' %}
            {% do event_times.append(asset['config']['event_time'] or none) %}
        {% endif %}
        {% if ('properties', '') in uses %}
            {% set columns = [] %}
            {% for name, column in (asset['columns'] or {}).items() %}
                {% do columns.append([name, column['meta'] or {}]) %}
            {% endfor %}
            {% do properties.append([asset['config']['meta'] or {}, columns] | string) %}
        {% endif %}
    {% endfor %}
    {{ return([event_times, configs, properties]) }}
{% endmacro %}


{#
    A seed of format v1 digests only a model's own text, config and hooks, so it holds only for a model that
    uses no macro or variable. Gives that digest, with and without a guard that was added since, or none.
#}
{% macro v1_fingerprints(node, facts) %}
    {% set config = node['config'] %}
    {% set pre = (config['pre-hook'] or config['pre_hook'] or []) | map(attribute='sql') | list %}
    {% set post = (config['post-hook'] or config['post_hook'] or []) | map(attribute='sql') | list %}
    {% set text = [facts[0], pre, post] | join %}
    {% if 'var(' in text or 'columns_in_relation' in text
        or node['depends_on']['macros'] | reject('in', ['macro.dbt.is_incremental', 'macro.dbt_impact.impact_guard']) | list %}
        {{ return(none) }}
    {% endif %}
    {% set unguarded = [] %}
    {% for hook in pre if not modules.re.fullmatch('\\W*dbt_impact\\.impact_guard\\([^()]*\\)\\W*', hook) %}
        {% do unguarded.append(hook) %}
    {% endfor %}
    {{ return(
        local_md5(tojson(facts + [pre, post], sort_keys=true))
        ~ (' ' ~ local_md5(tojson(facts + [unguarded, post], sort_keys=true)) if unguarded != pre else '')
    ) }}
{% endmacro %}
