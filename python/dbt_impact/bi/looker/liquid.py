"""Writes out each SQL text that a Liquid template can give, and finds the fields that it names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from dbt_impact.bi.looker.syntax import Block
from dbt_impact.errors import Unresolved

#: In place of text that only a running query can tell.
HOLE = "looker_hole"
#: The same for a user attribute, whose name follows.
ATTRIBUTE = "looker_attribute_"
MAX_TEXTS = 256

#: Finds a parameter by the name that a template gives it.
Parameters = Callable[[str], Block | None]

_TAG = re.compile(r"\{%-?\s*(\w+)(.*?)-?%\}|\{\{-?(.*?)-?\}\}", re.S)
_COMMENT = re.compile(r"\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}", re.S)
_IN_PRODUCTION = re.compile(r"(?i)--\s*if prod\s*--")
_END_OF_RAW = re.compile(r"\{%-?\s*endraw\s*-?%\}")
_BINDING = re.compile(r"(?i)\bselect\b|[\w.]\{[{%]|[%}]\}[\w.{]|\{%-|-%\}")
_AMOUNT = re.compile(rf"(?i)\b(interval|limit)\s+{HOLE}\b")
_FIXED = {
    "condition": "((",
    "endcondition": ") is null)",
    "incrementcondition": "((",
    "endincrementcondition": ") is null)",
    "date_start": "null",
    "date_end": "null",
    "assign": "",
}
_STRING = re.compile(r"'[^']*'|\"[^\"]*\"")
_VALUE = re.compile(r"\._(value|rendered_value|linked_value|filterable_value|link|sql)$")
_OWN_VALUES = {"value", "rendered_value", "linked_value", "filterable_value", "link"}


@dataclass
class _Choice:
    """An `if`, `unless` or `case`. A branch without a condition is its `else`."""

    subject: str
    branches: list[tuple[str, list[_Node]]] = field(default_factory=list)


@dataclass
class _Output:
    """A tag that writes one of these texts. Tags with the same key write the same one."""

    key: str
    texts: list[str]


_Node = str | _Choice | _Output


def texts_of(template: str, parameters: Parameters) -> list[str]:
    """Raises Unresolved for a template whose texts cannot all be listed."""
    template = re.sub(r"@\{\w+\}", HOLE, _IN_PRODUCTION.sub("", template))
    if "{%" not in template and "{{" not in template:
        return [template]
    nodes = _parsed(_COMMENT.sub("", template), parameters)
    texts = _Writer(is_every_mix=True).texts(nodes)
    # Branches that read no table, and form no name together, read the same in any mix.
    if texts is None and not _BINDING.search(template):
        texts = _Writer(is_every_mix=False).texts(nodes)
    if texts is None:
        raise Unresolved(f"its Liquid can give more than {MAX_TEXTS} texts")
    return [_AMOUNT.sub(r"\1 1", each) for each in texts]


def without_logic(template: str) -> str:
    """All branches in a row, to find the tables that a template names."""
    return _TAG.sub(lambda tag: "{{}}" if tag[1] in (None, "parameter") else " ", template)


def names_in(template: str) -> Iterator[str]:
    """What may be the fields whose values an `html` or a link reads, as `field` or `view.field`."""
    yield from re.findall(r"\$\{\s*([\w.]+)\s*\}", template)
    for tag in _TAG.finditer(template):
        code = tag[2] or tag[3] or ""
        yield from re.findall(r"\brow\[\s*\\?['\"]([\w.]+)", code)
        for name in re.findall(r"(?<![\w.])[a-zA-Z]\w*(?:\.\w+)*", _STRING.sub("", code)):
            if name not in _OWN_VALUES and "._" not in (name := _VALUE.sub("", name)):
                yield name


def _parsed(template: str, parameters: Parameters) -> list[_Node]:
    top: list[_Node] = []
    nodes, end = top, 0
    opened: list[tuple[_Choice, list[_Node]]] = []
    has_variables = bool(re.search(r"\{%-?\s*assign\b", template))
    while tag := _TAG.search(template, end):
        nodes.append(template[end : tag.start()])
        name, argument, end = tag[1], " ".join((tag[2] or tag[3] or "").split()), tag.end()
        # A condition holds alike wherever it is repeated, unless a variable changes in between.
        condition = f"{name == 'unless'} {argument} {end if has_variables else ''}"
        if name is None or name == "parameter":
            code = f"{argument}._parameter_value" if name else argument
            around = template[tag.start() - 1 : tag.start()] + template[end : end + 1]
            nodes.append(_output(code, parameters, is_in_name=bool(re.search(r"\w", around))))
        elif name == "raw" and (closing := _END_OF_RAW.search(template, end)):
            nodes.append(template[end : closing.start()])
            end = closing.end()
        elif name in _FIXED:
            nodes.append(_FIXED[name])
        elif name in ("if", "unless", "case"):
            choice = _Choice(argument if name == "case" else "")
            nodes.append(choice)
            opened.append((choice, nodes))
            nodes = []
            if name != "case":
                choice.branches.append((condition, nodes))
        elif name in ("elsif", "when", "else") and opened:
            nodes = []
            opened[-1][0].branches.append(("" if name == "else" else condition, nodes))
        elif name in ("endif", "endunless", "endcase") and opened:
            nodes = opened.pop()[1]
        else:
            raise Unresolved(f"the Liquid tag {name} is not followed")
    if opened:
        raise Unresolved("its Liquid leaves a condition open")
    return [*top, template[end:]]


def _output(code: str, parameters: Parameters, is_in_name: bool) -> _Node:
    if attribute := re.fullmatch(r"_user_attributes\[\s*['\"](\w+)['\"]\s*\]", code):
        return ATTRIBUTE + attribute[1]
    if re.search(r"\|\s*sql_(quote|boolean)$", code):
        return "null"
    if code == "_view._name":
        return "${TABLE}"
    name, _, variable = code.rpartition(".")
    if variable == "_sql":
        return f"${{{name}}}"
    parameter = parameters(name) if variable == "_parameter_value" else None
    if parameter is None:
        return HOLE
    kind = parameter.values.get("type", "string")
    if kind != "unquoted" and not is_in_name:
        # Looker writes a literal of the type, whatever people choose.
        return "1" if kind == "number" else "null"
    allowed = [value for each in parameter.all("allowed_value") for value in each.names("value")]
    values = dict.fromkeys([*allowed, *parameter.names("default_value")])
    # A value is a filter expression, in which `^` escapes an underscore.
    return _Output(name, [each.replace("^", "") for each in values]) if allowed else HOLE


@dataclass
class _Writer:
    """Each run takes the first way at any choice that is open, and leaves the others to do."""

    #: If not, each branch is written at least once.
    is_every_mix: bool
    _pending: list[dict[object, int]] = field(default_factory=list)
    _met: set[object] = field(default_factory=set)

    def texts(self, nodes: list[_Node]) -> list[str] | None:
        """None if there are too many."""
        found: dict[str, None] = {}
        self._pending = [{}]
        for _ in range(MAX_TEXTS):
            found["".join(self._written(nodes, self._pending.pop()))] = None
            if not self._pending:
                return list(found)
        return None

    def _written(self, nodes: list[_Node], chosen: dict[object, int]) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, str):
                yield node
            elif isinstance(node, _Output):
                yield node.texts[self._choose(node, node.key, len(node.texts), chosen)]
            else:
                for condition, branch in node.branches:
                    key = f"{node.subject} {condition}"
                    if not condition or self._choose(node, key, 2, chosen) == 0:
                        yield from self._written(branch, chosen)
                        break

    def _choose(self, node: _Node, name: str, ways: int, chosen: dict[object, int]) -> int:
        key = name if self.is_every_mix else (id(node), name)
        if key not in chosen:
            if self.is_every_mix or key not in self._met:
                self._pending += ({**chosen, key: way} for way in range(1, ways))
            self._met.add(key)
            chosen[key] = 0
        return chosen[key]
