"""Follows one stage of a question that was made in the query builder."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from dbt_impact.bi.metabase import clauses
from dbt_impact.bi.metabase.clauses import Clause
from dbt_impact.bi.metabase.relation import Column, Relation, Star, numbered
from dbt_impact.bi.metabase.server import Json
from dbt_impact.bi.uses import NOTHING, Uses, computed, filtering, needed, together, unknown

if TYPE_CHECKING:
    from dbt_impact.bi.metabase.cards import Cards


class Stage:
    def __init__(self, cards: Cards, source: Relation, spec: Json) -> None:
        self.cards = cards
        self.server = cards.catalog.server
        self.source = source
        self.spec = spec
        self.joins = [
            (each, cards.follow(clauses.stages_of_join(each)).result.as_source())
            for each in spec.get("joins") or []
        ]
        self.expressions = clauses.expressions_of(spec)
        self.aggregations: list[Any] = spec.get("aggregation") or []
        self._computed: dict[str, Column] = {}
        #: The filter of an old metric chooses the rows of the whole stage.
        self._metric_filters = NOTHING

    def result(self) -> Relation:
        spec = self.spec
        conditions = [each.get("conditions") or each.get("condition") for each, _ in self.joins]
        rows = together(each.rows for each in self._relations())
        rows |= filtering(self.uses([*clauses.filters_of(spec), *conditions]))
        rows |= needed(together(self._expression(name).uses for name in self.expressions))
        for key in clauses.strange_keys(spec):
            rows |= self.unknown(f"the part {key} of its query is not followed")
        shape = filtering(self.uses([spec.get("breakout"), spec.get("order-by")]))
        for order in spec.get("order-by") or []:  # A foreign key sorts by what it displays.
            shape |= filtering(self.cards.displayed(self.column(Clause.of(order).arguments[0])))
        if self.aggregations or spec.get("breakout"):
            groups = [self.column(each) for each in spec.get("breakout") or []]
            fields = [self.column(each) for each in spec.get("fields") or []]
            given = numbered([*groups, *self._aggregated(), *fields])
            return Relation(given, (), rows | self._metric_filters, shape)
        columns, stars = self._selected()
        return Relation(numbered(columns), tuple(stars), rows, shape)

    def column(self, raw: Any) -> Column:
        """The column that a reference names."""
        operator, options, arguments = Clause.of(raw)
        if operator == "dimension":
            return self.column(arguments[0])
        if operator == "expression":
            found = self._expression(arguments[0])
        elif operator in ("field", "field-id", "field-literal"):
            found = self._field(arguments[0], options)
        else:
            found = Column("expression", "Custom expression", self.uses(raw))
        is_bucketed = options.get("binning") or options.get("temporal-unit") not in (
            None,
            "default",
        )
        return found._replace(
            uses=computed(found.uses) if is_bucketed else found.uses, is_listed=True
        )

    def uses(self, raw: Any) -> Uses:
        """What any clause, or list of clauses, depends on."""
        if not isinstance(raw, list):
            return NOTHING
        operator, options, arguments = Clause.of(raw)
        if operator in ("field", "field-id", "field-literal", "expression"):
            return self.column(raw).uses
        if operator == "aggregation":
            return self._own_aggregation(arguments[0])
        if operator == "metric":
            found = self.cards.metric(arguments[0])
            return self._saved(operator, arguments[0]) if found is None else found
        if operator in ("segment", "measure"):
            return self._saved(operator, arguments[0])
        uses = computed(together(map(self.uses, [*arguments, options.get("default")])))
        if operator and operator not in clauses.OPERATORS:
            return uses | self.unknown(f"the clause {operator} is not followed")
        return uses

    def unknown(self, cause: str) -> Uses:
        return unknown(cause, together(each.everything() for each in self._relations()))

    def _relations(self) -> list[Relation]:
        return [self.source, *(relation for _, relation in self.joins)]

    def _selected(self) -> tuple[list[Column], list[Star]]:
        if self.spec.get("fields"):
            columns, stars = [self.column(each) for each in self.spec["fields"]], []
        else:
            columns = [*self.source.columns, *map(self._expression, self.expressions)]
            stars = list(self.source.stars)
        for join, relation in self.joins:
            alias, fields = join.get("alias") or "", join.get("fields") or "none"
            added: list[Column] = []
            if fields == "all":
                added = [each.joined(alias, alias) for each in relation.columns]
                stars += [each._replace(alias=alias) for each in relation.stars]
            elif fields != "none":
                added = [self.column(each) for each in fields]
            # The stage's own list may name a joined column as well.
            taken = {(each.sql_name, each.uses) for each in columns}
            columns += [each for each in added if (each.sql_name, each.uses) not in taken]
        return columns, stars

    def _aggregated(self) -> Iterator[Column]:
        found = [self._aggregation(each) for each in self.aggregations]
        # One doubtful name puts in doubt which of the others is `sum` and which `sum_2`.
        is_clear = all(each.is_name_known for each in found)
        for each in found:
            yield each._replace(is_name_known=is_clear or bool(each.spellings))

    def _aggregation(self, raw: Any) -> Column:
        operator, options, arguments = Clause.of(raw)
        if operator == "aggregation-options":
            operator, _, arguments = Clause.of(arguments[0])
        name = options.get("name") or clauses.AGGREGATION_NAMES.get(operator)
        return Column(
            name or operator,
            options.get("display-name") or options.get("name") or self._title(operator, arguments),
            computed(self.uses(raw)),
            spellings=frozenset({options["name"].lower()} if options.get("name") else ()),
            is_name_known=bool(name),
        )

    def _title(self, operator: str, arguments: list[Any]) -> str:
        if operator in ("metric", "measure"):
            found = self._definition(operator, arguments[0])
            return str(found["name"]) if found else operator.capitalize()
        if operator not in clauses.AGGREGATION_NAMES:
            return "Custom expression"
        of = f" of {self.column(arguments[0]).title}" if arguments else ""
        return operator.capitalize() + of

    def _own_aggregation(self, key: int | str) -> Uses:
        for at, each in enumerate(self.aggregations):
            if key in (at, Clause.of(each).options.get("lib/uuid")):
                return computed(self.uses(each))
        return self.unknown("it names an aggregation that its query lacks")

    def _expression(self, name: str) -> Column:
        if name not in self.expressions:
            return self.source.named(name)
        if name not in self._computed:
            uses = self.uses(self.expressions[name])
            self._computed[name] = Column(name, name, uses, spellings=frozenset({name.lower()}))
        return self._computed[name]

    def _saved(self, kind: str, item_id: int) -> Uses:
        """A segment, a measure or an old metric. Metabase pastes its definition into the query."""
        found = self._definition(kind, item_id)
        if found is None:
            return self.unknown(self.server.lacks(f"a {kind}"))
        stages = clauses.stages_of(found["definition"])
        if kind == "metric":
            self._metric_filters |= filtering(self.uses([clauses.filters_of(e) for e in stages]))
        return self.uses([[clauses.filters_of(each), each.get("aggregation")] for each in stages])

    def _definition(self, kind: str, item_id: int) -> Json | None:
        if kind != "metric":
            return self.server.item(kind, item_id)
        is_card = self.cards.is_metric(item_id)
        return self.server.item("card", item_id) if is_card else self.server.legacy_metric(item_id)

    def _field(self, key: int | str, options: Json) -> Column:
        if options.get("source-field") and isinstance(key, int):
            return self._through_key(key, options)
        alias = options.get("join-alias")
        for join, relation in self.joins:
            if alias and join.get("alias") == alias:
                return self._among([relation], key).joined(alias, alias)
        # Any other alias is that of a join in an earlier stage.
        if alias and isinstance(key, str) and self.source.has(f"{alias}__{key}"):
            key = f"{alias}__{key}"
        return self._among(self._relations(), key)

    def _among(self, relations: list[Relation], key: int | str) -> Column:
        """The column of the first relation that has it."""
        if isinstance(key, str):
            first, *others = relations
            having = [each for each in others if each.has(key)]
            if first.has(key) or not having:
                return first.named(key)
            # The name may also be that of a column that was dropped from the first.
            dropped = first.named(key, is_sure=False).uses if first.stars else NOTHING
            joined = having[0].named(key)
            return joined._replace(uses=joined.uses | dropped)
        field = self.cards.catalog.field(key)
        for relation in relations:
            if found := relation.with_id(key):
                return found
            name = self.cards.catalog.column_of(field) if field else ""
            if field and (uses := relation.unlisted(field["table_id"], name)):
                return self.cards.column(field)._replace(uses=uses)
        if field is None:
            return Column("", f"Field {key}", self.unknown(self.server.lacks("a field")))
        # When a source no longer gives that field, Metabase takes its column of the same name.
        direct = self.cards.column(field)
        return direct._replace(uses=direct.uses | relations[0].named(field["name"], False).uses)

    def _through_key(self, field_id: int, options: Json) -> Column:
        """A column of the table that a foreign key points to, which Metabase joins by itself."""
        key_id = options["source-field"]
        earlier = [e for e in self.source.columns if (e.field_id, e.via) == (field_id, key_id)]
        alias = options.get("source-field-join-alias") or options.get("join-alias")
        if earlier and not any(join.get("alias") == alias for join, _ in self.joins):
            return earlier[0]._replace(uses=together(each.uses for each in earlier))
        key = self._field(options.get("source-field-name") or key_id, {"join-alias": alias})
        key = key._replace(field_id=key.field_id or key_id)
        field = self.cards.catalog.field(field_id)
        if field is None:
            return Column("", f"Field {field_id}", self.unknown(self.server.lacks("a field")))
        table = self.cards.catalog.table(field["table_id"])
        found = self.cards.column(field)._replace(uses=self.cards.looked_up(field, key), via=key_id)
        return found.joined(f"{table['name']}__via__{key.name}", key.title.removesuffix(" ID"))
