{#
    What a model's SQL depends on besides its own text: macros, vars and the environment. Templates
    are read as text, so a branch counts whether it was taken or not. The parser does the same in
    uses.py, and the two must give the same facts.

    A use is a pair of a kind and a name. An empty name is one that the template computes.
#}

{#
    What the two macros below share, so that each macro is read once. dbt does not document the text
    of a macro or `adapter.config`. Where one is missing, the facts differ from the parser's, and the
    models that use them count as stale.

    A `portable` index leaves out what a run supplies: `--vars`, the environment and the adapter.
#}
{% macro uses_index(portable=false) %}
    {% set re = modules.re %}
    {% set string = "'(?:\\\\.|[^'\\\\])*'" ~ '|"(?:\\\\.|[^"\\\\])*"' %}
    {% set code = '[^\'"{}]|' ~ string %}
    {% set in_braces = code ~ '|\\{(?:' ~ code ~ '|\\{(?:' ~ code ~ ')*\\})*\\}' %}
    {% set index = {
        'portable': portable,
        'sources': {}, 'builtins': {}, 'packages': {}, 'variants': {}, 'search_orders': [],
        'steps': {}, 'codes': {}, 'facts': {},
        'string': re.compile(string, re.S),
        'tag': re.compile(
            '\\{#.*?#\\}|(\\{\\{(?:' ~ in_braces ~ ')*\\}\\}|\\{%(?:[^\'"]|' ~ string ~ ')*?%\\}|\\{[{%].*)', re.S
        ),
        'config': re.compile('\\{\\{-?\\s*config\\s*\\('),
        'table': re.compile('\\b(ref|source)\\([\'"]\\w+[\'"](?:, *[\'"]\\w+[\'"])?\\)'),
        'literal': re.compile(
            '(?:(?:[<>=]|\\b(?:between|and|like|date|timestamp|(?:cast|(?:to_)?(?:date|datetime|timestamp))\\s*\\())\\s*'
            ~ "|(?='\\{\\{[^{}]*\\}\\}'(?:\\s+as\\s|::)))"
            ~ '\'\\{\\{\\s*(env_var|var)\\(\\s*[\'"](\\w+)[\'"]\\s*(?:,[^(){}]*)?\\)\\s*\\}\\}\'', re.I
        ),
    } %}
    {% set project = adapter.config or {} %}
    {% for entry in project.dispatch or [] %}
        {% do index['search_orders'].append([entry['macro_namespace'], entry['search_order']]) %}
    {% endfor %}
    {% for package in project.dependencies or [] if package != 'dbt_impact' and context.get(package) is mapping %}
        {% for name, member in context[package].items() if member.macro is defined and member.macro.macro_sql is defined %}
            {% set id = package ~ '.' ~ name %}
            {% do index['builtins' if package == 'dbt' else 'sources'].update({id: member.macro.macro_sql}) %}
            {% do index['packages'].setdefault(package, []).append(id) if package != 'dbt' %}
            {% do index['variants'].setdefault(name.split('__', 1)[1], []).append(id) if '__' in name %}
        {% endfor %}
    {% endfor %}
    {# What a call could reach if Jinja computes the macro's name. #}
    {{ return(dict(index, any_macro=index['sources'] | list)) }}
{% endmacro %}


{# What the template names itself. #}
{% macro template_uses(index, template) %}
    {% set re = modules.re %}
    {% set uses = [] %}
    {% if "'{{" in template %}
        {% for kind, name in index['literal'].findall(template) %}
            {% do uses.append(('quoted_' ~ kind | lower, name)) %}
        {% endfor %}
        {% set template = index['literal'].sub('', template) %}
    {% endif %}
    {# What `config` is given counts by the config that results. #}
    {% set tags = [] %}
    {% for tag in index['tag'].findall(template) if 'config' not in tag or not index['config'].match(tag) %}
        {% do tags.append(tag) %}
    {% endfor %}
    {# Without the names of their parents, most models have the same code. #}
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
        {% do found.append(('adapter', 'type')) if re.search('\\b(?:target|adapter)\\s*\\.\\s*(?:type|get)\\b', bare) %}
        {% do found.append(('properties', '')) if re.search('\\b(?:graph|model|config)\\s*\\.', bare) %}
        {% do index['codes'].update({code: found}) %}
    {% endif %}
    {{ return(uses + index['codes'][code]) }}
{% endmacro %}


{#
    All that the `direct` uses lead to, when a model of that package renders them. Gives those `uses`,
    their `texts`, and a (name, digest) pair for each of the `macros` and `values` among them.
#}
{% macro used_facts(index, direct, package) %}
    {% set key = (package, direct | sort | join) %}
    {% if key not in index['facts'] %}
        {% set seen = set(direct) %}
        {% set facts = {'uses': seen | list, 'macros': [], 'values': [], 'texts': []} %}
        {% set steps = index['steps'].setdefault(package, {}) %}
        {# The list grows as it is read. #}
        {% for use in facts['uses'] %}
            {% if use not in steps %}
                {% do steps.update({use: dbt_impact.follow_use(index, use[0], use[1], package)}) %}
            {% endif %}
            {% for part, found in steps[use] %}
                {% if part == 'uses' %}
                    {% set found = found.difference(seen) %}
                    {% do seen.update(found) %}
                {% endif %}
                {% do facts[part].extend(found) %}
            {% endfor %}
        {% endfor %}
        {% do index['facts'].update({key: facts}) %}
    {% endif %}
    {{ return(index['facts'][key]) }}
{% endmacro %}


{# What one use adds to the facts, as pairs of a part and its new members. #}
{% macro follow_use(index, kind, name, package) %}
    {% set sources = index['sources'] %}
    {% set macros, uses, step = [], [], [] %}

    {% if kind == 'name' %}
        {% set first, _, second = name.partition('.') %}
        {% set macros = index['any_macro'] if first == 'context'
            else [name] if second and (first in index['packages'] or first == 'dbt')
            else [package ~ '.' ~ first, project_name ~ '.' ~ first, 'dbt.' ~ first] + index['packages'].get(first, []) %}

    {% elif kind.endswith('dispatch') %}
        {% set homes = ['dbt', package, project_name]
            + index['search_orders'] | selectattr(0, 'eq', 'dbt') | map('last') | sum(start=[]) %}
        {% for id in (index['variants'].get(name, []) if name else index['any_macro'])
            if kind == 'dispatch' or id.split('.')[0] in homes %}
            {% do macros.append(id) %}
        {% endfor %}
        {% for id in macros if id in sources %}
            {% do uses.extend([('search_order', '')] + ([] if '.default__' in id else [('adapter', 'type')])) %}
        {% endfor %}

    {% elif kind == 'macro' and name in sources %}
        {% set source = sources[name] | replace('\r\n', '\n') %}
        {% set uses = dbt_impact.template_uses(index, source) %}
        {% set step = [('macros', [(name, local_md5(source))]), ('texts', [source])] %}

    {% elif kind == 'macro' %}
        {# dbt's own differ by release and adapter, so they only lead to the user's overrides. #}
        {% for inner, called in dbt_impact.template_uses(index, index['builtins'][name]) if inner in ('name', 'dispatch') and called %}
            {% do uses.append(('name' if inner == 'name' else 'dbt_dispatch', called)) %}
        {% endfor %}

    {% elif kind == 'search_order' and not index['portable'] %}
        {% set step = [('macros', [('dispatch', index['search_orders'] | string)])] %}

    {% elif kind == 'adapter' and not index['portable'] %}
        {% set step = [('values', [('target.type', target.type)])] %}

    {% elif kind.endswith('env_var') %}
        {# dbt refuses to give a model a secret. The parser leaves a model that computes a name unresolved. #}
        {% if name and not name.startswith('DBT_ENV_SECRET') and not index['portable'] %}
            {% set value = env_var(name, false) %}
            {% if kind == 'env_var' or modules.re.search("['\\\\{]", value | string) %}
                {% set step = [('values', [('env_var ' ~ name, '' if value is false else local_md5([name, value] | string))])] %}
            {% endif %}
        {% endif %}

    {% elif kind.endswith('var') %}
        {% set variables = dbt_impact.unrendered_vars(package, index['portable']) %}
        {% set value = variables.get(name) if variables else none %}
        {% if variables is none %}
            {% set step = [('values', [('vars', 'unreadable')])] %}
        {% elif not name %}
            {% for other in variables | map('string') | reject('in', [package, 'dbt_impact']) if not other.startswith('impact_') %}
                {% do uses.append(('var', other)) %}
            {% endfor %}
        {# A value that stays within its quotes is only data, like the date of a run, so it may change freely. #}
        {% elif kind == 'var' or modules.re.search("['\\\\{]", value | string) %}
            {% set value = value | string if value.isoformat is defined else value %}
            {% set uses = dbt_impact.template_uses(index, value | string) %}
            {% set step = [
                ('values', [('var ' ~ name, local_md5([name, value] | string) if name in variables else '')]),
                ('texts', [value] if value is string else []),
            ] %}
        {% endif %}
    {% endif %}

    {% for id in macros if id in sources or id in index['builtins'] %}
        {% do uses.append(('macro', id)) %}
    {% endfor %}
    {{ return(step + [('uses', set(uses))] if uses else step) }}
{% endmacro %}


{#
    The vars of a model of that package, in dbt's order of precedence, or none if dbt does not show them.
    `var` would give this package's, and would render those that hold the time of the run.
#}
{% macro unrendered_vars(package, portable) %}
    {% set root = adapter.config %}
    {% if root is not defined or root.vars is not defined or root.cli_vars is not defined
        or root.vars.to_dict is not defined or package not in (root.dependencies or {}) %}
        {{ return(none) }}
    {% endif %}
    {% set merged = {} %}
    {% for project in [root.dependencies[package], root] %}
        {% set declared = project.vars.to_dict() %}
        {% do merged.update(declared) %}
        {% do merged.update(declared[package]) if declared.get(package) is mapping %}
    {% endfor %}
    {% do merged.update(root.cli_vars) if not portable %}
    {{ return(merged) }}
{% endmacro %}
