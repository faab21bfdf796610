{# SQL that orders usage states from the most reason to keep an asset (1) to the least. #}
{% macro usage_rank(state) -%}
    case {{ state }}
        when 'in_use' then 1
        when 'rarely_read' then 2
        when 'not_measured' then 3
        when 'no_history' then 4
        when 'log_too_short' then 5
        when 'too_new' then 6
        when 'unread' then 7
        else 8
    end
{%- endmacro %}


{#
    SQL for a gap that cannot hide a reader of a table that is to be retired. A stale or unresolved model
    still shows which tables it reads. A table without edges hides nobody if the log is searched for it.
#}
{% macro is_harmless_gap(gap_type, is_searched_for) -%}
    (
        {{ gap_type }} in ('model_stale', 'model_unresolved')
        or ({{ gap_type }} = 'asset_without_edges' and coalesce({{ is_searched_for }}, false))
    )
{%- endmacro %}
