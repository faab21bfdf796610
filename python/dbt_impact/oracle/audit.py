"""Compares a seed's claims with DuckDB's proofs, model by model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from dbt_impact.lineage.seed import Row
from dbt_impact.oracle.claims import Claim, Claims
from dbt_impact.oracle.experiments import Proof, examine
from dbt_impact.oracle.sandbox import Sandbox
from dbt_impact.project.artifacts import Asset, Project


@dataclass
class Audit:
    """A dependency is one column of one table, paired with one model that reads the table."""

    checked: int = 0
    with_rows: int = 0
    not_checked: list[str] = field(default_factory=list)
    proven: int = 0
    #: Of the proven, those for which altered values changed the result.
    proven_by_values: int = 0
    #: Of the proven, those that only a fallback to table level accounts for.
    by_fallback: int = 0
    unrelated: int = 0
    missed: list[str] = field(default_factory=list)
    needless: list[str] = field(default_factory=list)
    #: Columns of declared parents that the compiled SQL does not read, so that no experiment
    #: can speak for them, and how many of those the seed reports.
    unread: int = 0
    unread_reported: int = 0


def audit(
    project: Project,
    rows: Iterable[Row],
    sandbox: Sandbox,
    models: Sequence[Asset],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Audit:
    claims = Claims(project, rows)
    assets_at: dict[tuple[str, ...], list[Asset]] = {}
    for asset in project.assets.values():
        if asset.materialized != "ephemeral" and not asset.internal:
            assets_at.setdefault(tuple(part.lower() for part in asset.path), []).append(asset)

    result = Audit()
    for done, model in enumerate(models, 1):
        sandbox.keys = [
            (tuple(part.lower() for part in project.assets[asset_id].path), columns)
            for reader in (model.id, *model.inlined)
            for asset_id, columns in sorted(claims.keys.get(reader, ()))
        ]
        findings = examine(sandbox, model.compiled_sql or "")
        progress(done, len(models))
        if findings is None:
            result.not_checked.append(model.id)
            continue
        result.checked += 1
        result.with_rows += findings.had_rows
        unread = {
            parent
            for asset_id in (model.id, *model.inlined)
            for parent in project.assets[asset_id].parents
            if parent in project.assets and not project.assets[parent].internal
        }
        for proof in findings.proofs:
            for source in assets_at.get(tuple(part.lower() for part in proof.table.path), ()):
                unread.discard(source.id)
                label = f"{source.id}.{proof.column} -> {model.id}"
                _score(result, label, proof, claims.about(source.id, proof.column, model))
        for parent in unread:
            for column in project.assets[parent].built_columns or ():
                result.unread += 1
                result.unread_reported += claims.about(parent, column, model).reported
    return result


def _score(result: Audit, label: str, proof: Proof, claim: Claim) -> None:
    if not proof.related:
        result.unrelated += 1
        result.needless += [label] if claim.reported else []
        return
    result.proven += 1
    result.proven_by_values += proof.changes_rows or bool(proof.changes)
    if fault := _unexplained(proof, claim):
        if claim.unknown:
            result.by_fallback += 1
        else:
            result.missed.append(f"{label}: {fault}")


def _unexplained(proof: Proof, claim: Claim) -> str | None:
    if proof.breaks and not claim.named:
        return "dropping it breaks the SQL"
    if proof.reshapes and not (claim.outputs or claim.named):
        return "dropping it changes the columns"
    if claim.chooses_rows:
        return None
    if proof.changes_rows:
        return "its values choose rows"
    changed = sorted(name for name in proof.changes if name.lower() not in claim.outputs)
    return f"its values change {', '.join(changed)}" if changed else None
