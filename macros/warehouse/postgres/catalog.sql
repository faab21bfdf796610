{#
    Postgres records the columns and functions that a view uses. That record is exact, and unlike
    `pg_get_viewdef` it locks no table that dbt may be replacing. It leaves out the use of a whole row,
    which shows in the view's tree as column 0. A function's body is mostly only text.
#}
{% macro postgres_definitions(schemas) -%}
    with uses as (
        select
            rules.ev_class as relation_id,
            cast(null as oid) as function_id,
            used.refclassid as catalog_id,
            used.refobjid as used_id,
            used.refobjsubid as column_number,
            rules.has_whole_row
        from (
            select oid, ev_class, strpos(cast(ev_action as text), ':varattno 0 ') > 0 as has_whole_row
            from pg_catalog.pg_rewrite
            offset 0
        ) as rules
        inner join pg_catalog.pg_depend as used on rules.oid = used.objid
        where used.classid = cast('pg_catalog.pg_rewrite' as regclass) and used.refobjid != rules.ev_class

        union all

        select null, objid, refclassid, refobjid, refobjsubid, true
        from pg_catalog.pg_depend
        where classid = cast('pg_catalog.pg_proc' as regclass) and deptype = 'n'

        union all

        -- A parent table shows the rows of its partitions.
        select inhparent, null, cast('pg_catalog.pg_class' as regclass), inhrelid, 0, true
        from pg_catalog.pg_inherits
    ),

    texts as (
        select
            uses.relation_id,
            uses.function_id,
            format(
                'select %s from %I.%I as used',
                case
                    when bool_or(uses.has_whole_row) then '*'
                    else coalesce(string_agg('used.' || quote_ident(attributes.attname), ', '), '1')
                end,
                schemas.nspname,
                tables.relname
            ) as definition
        from uses
        inner join pg_catalog.pg_class as tables on uses.used_id = tables.oid
        inner join pg_catalog.pg_namespace as schemas on tables.relnamespace = schemas.oid
        left join pg_catalog.pg_attribute as attributes
            on uses.used_id = attributes.attrelid and uses.column_number = attributes.attnum
        where uses.catalog_id = cast('pg_catalog.pg_class' as regclass) and tables.relkind in ('r', 'p', 'v', 'm', 'f')
        group by uses.relation_id, uses.function_id, schemas.nspname, tables.relname

        union all

        select uses.relation_id, uses.function_id, format('select %I.%I()', schemas.nspname, functions.proname)
        from uses
        inner join pg_catalog.pg_proc as functions on uses.used_id = functions.oid
        inner join pg_catalog.pg_namespace as schemas on functions.pronamespace = schemas.oid
        where uses.catalog_id = cast('pg_catalog.pg_proc' as regclass)

        union all

        select
            null,
            functions.oid,
            -- Any other language holds its SQL in strings.
            case
                when languages.lanname in ('sql', 'plpgsql') then functions.prosrc
                else 'select *; ' || translate(functions.prosrc, chr(39) || '"`', '   ')
                    -- If it runs them, it may put a name together. `identifier(` is read as that.
                    || case when functions.prosrc ~ '(plpy|plv8)[.](execute|prepare|cursor)|spi_(exec|query|prepare)'
                        then '; identifier()' else '' end
            end
        from pg_catalog.pg_proc as functions
        inner join pg_catalog.pg_language as languages on functions.prolang = languages.oid
        where languages.lanname not in ('c', 'internal') and functions.prosrc != ''
    )

    select
        case
            when functions.oid is not null then 'sql function'
            when relations.relkind = 'v' then 'view'
            when relations.relkind = 'm' then 'materialized view'
            else 'table'
        end as object_type,
        cast(current_database() as text) collate "default" as database_name,
        cast(schemas.nspname as text) collate "default" as schema_name,
        cast(coalesce(relations.relname, functions.proname) as text) collate "default" as object_name,
        texts.definition collate "default" as definition
    from texts
    left join pg_catalog.pg_class as relations on texts.relation_id = relations.oid
    left join pg_catalog.pg_proc as functions on texts.function_id = functions.oid
    inner join pg_catalog.pg_namespace as schemas
        on coalesce(relations.relnamespace, functions.pronamespace) = schemas.oid
    where schemas.nspname !~ '^(pg_|information_schema$)'
        -- An extension's own objects know nothing of the project.
        and coalesce(texts.relation_id, texts.function_id) not in (
            select objid from pg_catalog.pg_depend where deptype = 'e'
        )
{%- endmacro %}
