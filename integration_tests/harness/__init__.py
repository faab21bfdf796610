"""Drives real dbt on throw-away projects."""
