"""What the common table functions of M do to columns and rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from dbt_impact.bi.powerbi.m_values import (
    Builtin,
    Data,
    Frame,
    Function,
    Null,
    Row,
    Value,
    as_frame,
    inside,
    side_by_side,
    uses_of,
)
from dbt_impact.bi.uses import ANY, NOTHING, Uses, computed, filtering, needed

Arguments = Sequence[Value]

_NULL = Null()
_FORGIVING = (Builtin("MissingField.Ignore"), Builtin("MissingField.UseNull"))


class NotFollowed(Exception):
    """The step is not known, or its arguments are not written out."""


def apply_step(function: str, arguments: Arguments) -> Value:
    if function == "Table.Combine" and arguments and isinstance(arguments[0], list):
        return side_by_side([as_frame(each) for each in arguments[0]])
    if function not in _STEPS or not arguments:
        raise NotFollowed
    # An optional argument that is left out is null.
    return _STEPS[function](as_frame(arguments[0]), [*arguments[1:], *[_NULL] * 5])


def _select_columns(frame: Frame, given: Arguments) -> Frame:
    names = _names(given[0])
    return Frame({name: frame.cell(name) for name in names}, (), _naming(frame, names, given).rows)


def _remove_columns(frame: Frame, given: Arguments) -> Frame:
    names = _names(given[0])
    return _naming(frame, names, given).without(names)


def _rename_columns(frame: Frame, given: Arguments) -> Frame:
    pairs = [(_name(each[0]), _name(each[1])) for each in _entries(given[0])]
    old = [name for name, _ in pairs]
    renamed = {new: frame.cell(name) for name, new in pairs}
    if given[1] in _FORGIVING:
        # If the old name is missing, a column that already has the new one stays.
        unsure = side_by_side([frame])
        renamed = {pair[1]: unsure.of(filter(frame.may_have, pair)) for pair in pairs}
    return _naming(frame, old, given).without(old).having(renamed)


def _reorder_columns(frame: Frame, given: Arguments) -> Frame:
    return _naming(frame, _names(given[0]), given)


def _change_types(frame: Frame, given: Arguments) -> Frame:
    return frame.needing(_name(each[0]) for each in _entries(given[0]))


def _transform_columns(frame: Frame, given: Arguments) -> Frame:
    if uses_of(given[1]):
        raise NotFollowed
    for name, change, *_ in _entries(given[0]):
        cell = frame.cell(_name(name))
        old = cell if isinstance(cell, Frame) else Data(cell)
        new = _cell(change.call([old]) if isinstance(change, Function) else [old, change])
        frame = _naming(frame, [_name(name)], given).having({_name(name): new})
    return frame


def _replace_values(frame: Frame, given: Arguments) -> Frame:
    names = _names(given[3])
    others = _for_each_row(frame, given[0]) | _for_each_row(frame, given[1]) | uses_of(given[2])
    return frame.needing(names).having({e: computed(frame.column(e) | others) for e in names})


def _fill(frame: Frame, given: Arguments) -> Frame:
    names = _names(given[0])
    return frame.needing(names).having({name: computed(frame.column(name)) for name in names})


def _add_column(frame: Frame, given: Arguments) -> Frame:
    if not isinstance(given[1], Function):
        raise NotFollowed
    cell = _cell(given[1].call([Row(frame)]))
    named = needed(cell.rows if isinstance(cell, Frame) else cell)
    return frame.having({_name(given[0]): cell}).chosen_by(named)


def _add_index(frame: Frame, given: Arguments) -> Frame:
    return frame.having({_name(given[0]): computed(uses_of(list(given)))})


def _duplicate_column(frame: Frame, given: Arguments) -> Frame:
    name = _name(given[0])
    return frame.needing([name]).having({_name(given[1]): frame.cell(name)})


def _split_column(frame: Frame, given: Arguments) -> Frame:
    name = _name(given[0])
    uses = computed(frame.column(name) | uses_of(list(given)))
    return frame.needing([name]).without([name]).having(dict.fromkeys(_names(given[2]), uses))


def _combine_columns(frame: Frame, given: Arguments) -> Frame:
    names = _names(given[0])
    uses = computed(frame.of(names) | uses_of(given[1]))
    return frame.needing(names).without(names).having({_name(given[2]): uses})


def _choose_rows(frame: Frame, given: Arguments) -> Frame:
    return frame.chosen_by(_for_each_row(frame, given[0]) | uses_of(given[1]))


def _sort(frame: Frame, given: Arguments) -> Frame:
    """The order decides which rows a later step keeps, numbers or fills from."""
    pending, uses = [given[0]], NOTHING
    while pending:
        key = pending.pop()
        if isinstance(key, list):
            pending += key
        elif isinstance(key, str):
            uses |= frame.column(key)
        elif isinstance(key, Function):
            uses |= uses_of(key.call([Row(frame), Row(frame)]))
        elif not isinstance(key, Builtin):
            uses |= frame.column(ANY) | uses_of(key)
    return frame.chosen_by(uses)


def _compare_rows(frame: Frame, given: Arguments) -> Frame:
    return frame.chosen_by(frame.of([ANY] if given[0] == _NULL else _names(given[0])))


def _nested_join(frame: Frame, given: Arguments) -> Frame:
    other = as_frame(given[1])
    keys = frame.of(_names(given[0])) | other.of(_names(given[2]))
    return frame.chosen_by(keys | other.rows).having({_name(given[3]): other})


def _join(frame: Frame, given: Arguments) -> Frame:
    other = as_frame(given[1])
    keys = frame.of(_names(given[0])) | other.of(_names(given[2]))
    return side_by_side([frame, other]).chosen_by(keys)


def _expand(frame: Frame, given: Arguments) -> Frame:
    name, inner = _name(given[0]), _names(given[1])
    new = inner if given[2] == _NULL else _names(given[2])
    if len(new) != len(inner):
        raise NotFollowed
    cell = frame.cell(name)
    if isinstance(cell, Frame):
        cells, rows = [cell.cell(each) for each in inner], cell.needing(inner).rows
    else:
        cells, rows = [inside(cell)] * len(inner), cell
    return frame.without([name]).having(dict(zip(new, cells, strict=True))).chosen_by(rows)


def _expand_list(frame: Frame, given: Arguments) -> Frame:
    return frame.chosen_by(frame.column(_name(given[0])))


def _group(frame: Frame, given: Arguments) -> Frame:
    keys = _names(given[0])
    columns = {name: frame.cell(name) for name in keys}
    rows = frame.rows | filtering(frame.of(keys) | uses_of(given[3]))
    for name, aggregate, *_ in _entries(given[1]):
        if not isinstance(aggregate, Function):
            raise NotFollowed
        # The grouped table has these rows, so its columns need not repeat them.
        group = replace(frame, rows=frozenset(each for each in frame.rows if not each.column))
        columns[_name(name)] = cell = _cell(aggregate.call([group]))
        rows |= needed(cell.rows if isinstance(cell, Frame) else cell)
    return Frame(columns, (), rows)


def _unpivot(frame: Frame, given: Arguments) -> Frame:
    names = _names(given[0])
    return _stacked(frame.without(names), frame.of(names), given)


def _unpivot_others(frame: Frame, given: Arguments) -> Frame:
    kept = _names(given[0])
    return _stacked(_select_columns(frame, [list(kept)]), frame.without(kept).column(ANY), given)


def _stacked(frame: Frame, values: Uses, given: Arguments) -> Frame:
    # A null gives no row.
    columns = dict.fromkeys([_name(given[1]), _name(given[2])], computed(values))
    return frame.having(columns).chosen_by(values)


def _count_rows(frame: Frame, given: Arguments) -> Data:
    return Data(filtering(frame.rows))


def _unchanged(frame: Frame, given: Arguments) -> Frame:
    return frame


def _naming(frame: Frame, names: list[str], given: Arguments) -> Frame:
    return frame if any(each in _FORGIVING for each in given) else frame.needing(names)


def _for_each_row(frame: Frame, value: Value) -> Uses:
    if isinstance(value, Builtin):  # A function of the library gets the whole row.
        return frame.column(ANY)
    return uses_of(value.call([Row(frame)]) if isinstance(value, Function) else value)


def _cell(value: Value) -> Uses | Frame:
    return value if isinstance(value, Frame) else computed(uses_of(value))


def _name(value: Value) -> str:
    if not isinstance(value, str):
        raise NotFollowed
    return value


def _names(value: Value) -> list[str]:
    return [_name(each) for each in value] if isinstance(value, list) else [_name(value)]


def _entries(value: Value) -> list[list[Value]]:
    """A list such as `{{"old", "new"}}`. With one entry, the outer braces can be left out."""
    if not isinstance(value, list):
        raise NotFollowed
    items = [value] if value and isinstance(value[0], str) else value
    entries = [each for each in items if isinstance(each, list) and len(each) > 1]
    if len(entries) < len(items):
        raise NotFollowed
    return entries


_STEPS: dict[str, Callable[[Frame, Arguments], Value]] = {
    "Table.AddColumn": _add_column,
    "Table.AddIndexColumn": _add_index,
    "Table.Buffer": _unchanged,
    "Table.CombineColumns": _combine_columns,
    "Table.Distinct": _compare_rows,
    "Table.DuplicateColumn": _duplicate_column,
    "Table.ExpandListColumn": _expand_list,
    "Table.ExpandRecordColumn": _expand,
    "Table.ExpandTableColumn": _expand,
    "Table.FillDown": _fill,
    "Table.FillUp": _fill,
    "Table.FirstN": _choose_rows,
    "Table.Group": _group,
    "Table.IsEmpty": _count_rows,
    "Table.Join": _join,
    "Table.LastN": _choose_rows,
    "Table.NestedJoin": _nested_join,
    "Table.Range": _choose_rows,
    "Table.RemoveColumns": _remove_columns,
    "Table.RemoveFirstN": _choose_rows,
    "Table.RemoveLastN": _choose_rows,
    "Table.RemoveRowsWithErrors": _compare_rows,
    "Table.RenameColumns": _rename_columns,
    "Table.ReorderColumns": _reorder_columns,
    "Table.ReplaceErrorValues": _transform_columns,
    "Table.ReplaceValue": _replace_values,
    "Table.RowCount": _count_rows,
    "Table.SelectColumns": _select_columns,
    "Table.SelectRows": _choose_rows,
    "Table.Skip": _choose_rows,
    "Table.Sort": _sort,
    "Table.SplitColumn": _split_column,
    "Table.StopFolding": _unchanged,
    "Table.TransformColumnTypes": _change_types,
    "Table.TransformColumns": _transform_columns,
    "Table.Unpivot": _unpivot,
    "Table.UnpivotOtherColumns": _unpivot_others,
}
