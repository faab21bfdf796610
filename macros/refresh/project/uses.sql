{#
    What a model's SQL depends on besides its own text: macros, vars and the environment.

    A use is a pair of a kind and a name: `{{ price(var('fee')) }}` has ('name', 'price') and ('var', 'fee'). An
    empty name is one that the template computes. A branch counts whether it was taken or not.

    The parser finds the same uses in python/dbt_impact/project/uses.py, and a difference makes a parse stale. Jinja
    cannot call its own parser, so both read templates with the same regular expressions.
#}

{#
    The project's macros and vars, and the caches of the two macros below. dbt does not document a macro's text or
    `adapter.config`. Where one is missing the facts differ from the parser's, so the models that use them are stale.

    A `portable` index leaves out what a run supplies: `--vars`, the environment and the adapter.
#}
{% macro uses_index(portable=false) %}
    {% set re = modules.re %}
    {% set string = "'(?:\\\\.|[^'\\\\])*'" ~ '|"(?:\\\\.|[^"\\\\])*"' %}
    {% set code = '[^\'"{}]|' ~ string %}
    {% set in_braces = code ~ '|\\{(?:' ~ code ~ '|\\{(?:' ~ code ~ ')*\\})*\\}' %}
    {% set index = {
        'portable': portable,
        'sources': {}, 'builtins': {}, 'packages': {}, 'variants': {}, 'search_orders': [], 'vars': {},
        'steps': {}, 'codes': {}, 'facts': {},
        'string': re.compile(string, re.S),
        'tag': re.compile(
            '\\{#.*?#\\}|(\\{\\{(?:' ~ in_braces ~ ')*\\}\\}|\\{%(?:[^\'"]|' ~ string ~ ')*?%\\}|\\{[{%].*)', re.S
        ),
        'config': re.compile('\\{\\{-?\\s*config\\s*\\('),
        'table': re.compile('\\b(ref|source)\\([\'"]\\w+[\'"](?:, *[\'"]\\w+[\'"])?\\)'),
        'literal': re.compile(
            '(?:(?:[<>=]|\\b(?:between|and|like|date|timestamp'
            ~ '|(?:cast|(?:to_)?(?:date|datetime|timestamp))\\s*\\())\\s*'
            ~ "|(?='\\{\\{[^{}]*\\}\\}'(?:\\s+as\\s|::)))"
            ~ '\'\\{\\{\\s*(env_var|var)\\(\\s*[\'"](\\w+)[\'"]\\s*(?:,[^(){}]*)?\\)\\s*\\}\\}\'', re.I
        ),
    } %}
    {% set root = adapter.config or {} %}
    {% for entry in root.dispatch or [] %}
        {% do index['search_orders'].append([entry['macro_namespace'], entry['search_order']]) %}
    {% endfor %}
    {% for package in root.dependencies or [] if package != 'dbt_impact' and context.get(package) is mapping %}
        {% for name, member in context[package].items() if member.macro and member.macro.macro_sql is defined %}
            {% set id = package ~ '.' ~ name %}
            {% do index['builtins' if package == 'dbt' else 'sources'].update({id: member.macro.macro_sql}) %}
            {% do index['packages'].setdefault(package, []).append(id) if package != 'dbt' %}
            {% do index['variants'].setdefault(name.split('__', 1)[1], []).append(id) if '__' in name %}
        {% endfor %}
    {% endfor %}

    {# Each package's vars, in dbt's order of precedence. `var` would give this package's, and would render them. #}
    {% for package in root.dependencies or [] if root.vars and root.vars.to_dict and root.cli_vars is defined %}
        {% set merged = index['vars'].setdefault(package, {}) %}
        {% for declared in [root.dependencies[package].vars.to_dict(), root.vars.to_dict()] %}
            {% do merged.update(declared) %}
            {% do merged.update(declared[package]) if declared.get(package) is mapping %}
        {% endfor %}
        {% do merged.update(root.cli_vars) if not portable %}
    {% endfor %}
    {# `any_macro` is what a call could reach if Jinja computes the macro's name. #}
    {{ return(dict(index, any_macro=index['sources'] | list)) }}
{% endmacro %}


{# The uses that a template names itself. #}
{% macro template_uses(index, template) %}
    {% set re, uses = modules.re, [] %}
    {% if "'{{" in template %}
        {% for kind, name in index['literal'].findall(template) %}
            {% do uses.append(('quoted_' ~ kind | lower, name)) %}
        {% endfor %}
        {% set template = index['literal'].sub('', template) %}
    {% endif %}
    {# The arguments of `config` are left out, since the config that results is compared. #}
    {% set tags = [] %}
    {% for tag in index['tag'].findall(template) if 'config' not in tag or not index['config'].match(tag) %}
        {% do tags.append(tag) %}
    {% endfor %}
    {# Without the names of their parents, most models have the same code, which is read once. #}
    {% set code = index['table'].sub('\\1()', tags | join(' ')) %}

    {% if code not in index['codes'] %}
        {% set dotted = re.sub('\\[\\s*[\'"](\\w+)[\'"]\\s*\\]', '.\\1', code) %}
        {% set parts = [index['string'].sub("''", dotted)] %}
        {% for string in index['string'].findall(dotted) if '{{' in string or '{%' in string %}
            {% do parts.append(string) %}
        {% endfor %}
        {% set bare = re.sub('\\b(?:context|builtins)\\.(?!get\\b)', '', parts | join(' ')) %}

        {% set names = re.findall('[|.]\\s*\\w+|(\\w+(?:\\s*\\.\\s*\\w+)?)\\b(?!\\s*=[^=])', bare) %}
        {% set names = re.sub('\\s', '', set(names) | join(',')).split(',') | select | list %}
        {% set found = zip(['name'] * names | length, names) | list %}
        {% for kind, name in re.findall(
            '\\b(env_var|var|has_var|dispatch|config\\.(?:get|require))\\s*\\(\\s*'
            ~ '(?:\\w+\\s*=\\s*)?(?:[\'"]([^\'"]+)[\'"]\\s*[,)])?', dotted
        ) %}
            {% do found.append((kind.replace('has_', '').split('.')[0], name)) %}
        {% endfor %}
        {% for kind in re.findall('\\b(env_var|var)\\b(?!\\s*[(.])', bare) %}
            {% do found.append((kind, '')) %}
        {% endfor %}
        {% do found.append(('adapter', 'type')) if re.search('\\b(target|adapter)\\s*\\.\\s*(type|get)\\b', bare) %}
        {% do found.append(('properties', '')) if re.search('\\b(graph|model|config)\\s*\\.', bare) %}
        {% do index['codes'].update({code: found}) %}
    {% endif %}
    {{ return(uses + index['codes'][code]) }}
{% endmacro %}


{#
    All that the `direct` uses lead to, when a model of that package renders them. Gives those `uses`, the `texts` of
    the macros and vars among them, and a (name, digest) pair for each of the `macros` and `values`.
#}
{% macro used_facts(index, direct, package) %}
    {% set key = (package, direct | sort | join) %}
    {% if key in index['facts'] %}
        {{ return(index['facts'][key]) }}
    {% endif %}
    {% set sources, variables = index['sources'], index['vars'].get(package) %}
    {% set steps, seen = index['steps'].setdefault(package, {}), set(direct) %}
    {% set facts = {'uses': seen | list, 'macros': [], 'values': [], 'texts': []} %}
    {# A value that cannot leave its quotes is only data, like the date of a run, so it may change freely. #}
    {% set leaves_quotes = modules.re.compile("['\\\\{]").search %}

    {# The list grows as it is read. A step is what one use adds to the facts, and is worked out once. #}
    {% for use in facts['uses'] %}
        {% if use not in steps %}
            {% set kind, name = use %}
            {% set called, uses, step = [], [], [] %}
            {% if kind == 'name' %}
                {% set first, _, second = name.partition('.') %}
                {% set called = index['any_macro'] if first == 'context'
                    else [name] if second and (first in index['packages'] or first == 'dbt')
                    else [package ~ '.' ~ first, project_name ~ '.' ~ first, 'dbt.' ~ first]
                        + index['packages'].get(first, []) %}
            {% elif kind.endswith('dispatch') %}
                {% set homes = ['dbt', package, project_name]
                    + index['search_orders'] | selectattr(0, 'eq', 'dbt') | map('last') | sum(start=[]) %}
                {% for id in (index['variants'].get(name, []) if name else index['any_macro'])
                    if kind == 'dispatch' or id.split('.')[0] in homes %}
                    {% do called.append(id) %}
                    {% do uses.append(('search_order', '')) if id in sources %}
                    {% do uses.append(('adapter', 'type')) if id in sources and '.default__' not in id %}
                {% endfor %}
            {% elif kind == 'macro' and name in sources %}
                {% set source = sources[name] | replace('\r\n', '\n') %}
                {% set uses = dbt_impact.template_uses(index, source) %}
                {% set step = [('macros', [(name, local_md5(source))]), ('texts', [source])] %}
            {% elif kind == 'macro' %}
                {# dbt's own macros differ by release and adapter, so they only lead to the user's overrides. #}
                {% for inner, callee in dbt_impact.template_uses(index, index['builtins'][name])
                    if inner in ('name', 'dispatch') and callee %}
                    {% do uses.append(('name' if inner == 'name' else 'dbt_dispatch', callee)) %}
                {% endfor %}
            {% elif kind == 'search_order' and not index['portable'] %}
                {% set step = [('macros', [('dispatch', index['search_orders'] | string)])] %}
            {% elif kind == 'adapter' and not index['portable'] %}
                {% set step = [('values', [('target.type', target.type)])] %}
            {% elif kind.endswith('env_var') %}
                {# dbt gives a model no secret. The parser leaves a model that computes the name unresolved. #}
                {% if name and not name.startswith('DBT_ENV_SECRET') and not index['portable'] %}
                    {% set value = env_var(name, false) %}
                    {% set pair = ('env_var ' ~ name, '' if value is false else local_md5([name, value] | string)) %}
                    {% set step = [('values', [pair])] if kind == 'env_var' or leaves_quotes(value | string) else [] %}
                {% endif %}
            {% elif kind.endswith('var') and variables is none %}
                {% set step = [('values', [('vars', 'unreadable')])] %}
            {% elif kind == 'var' and not name %}
                {% for other in variables | map('string') | reject('in', [package, 'dbt_impact']) %}
                    {% do uses.append(('var', other)) if not other.startswith('impact_') %}
                {% endfor %}
            {% elif kind == 'var' or (
                kind == 'quoted_var' and (index['portable'] or leaves_quotes(variables.get(name) | string))
            ) %}
                {% set value = variables.get(name) %}
                {% set value = value | string if value.isoformat is defined else value %}
                {% set uses = dbt_impact.template_uses(index, value | string) %}
                {% set pair = ('var ' ~ name, local_md5([name, value] | string) if name in variables else '') %}
                {% set step = [('values', [pair]), ('texts', [value] if value is string else [])] %}
            {% endif %}
            {% for id in called if id in sources or id in index['builtins'] %}
                {% do uses.append(('macro', id)) %}
            {% endfor %}
            {% do steps.update({use: step + [('uses', set(uses))] if uses else step}) %}
        {% endif %}

        {% for part, found in steps[use] %}
            {% set found = found.difference(seen) if part == 'uses' else found %}
            {% do seen.update(found) if part == 'uses' %}
            {% do facts[part].extend(found) %}
        {% endfor %}
    {% endfor %}
    {% do index['facts'].update({key: facts}) %}
    {{ return(facts) }}
{% endmacro %}
