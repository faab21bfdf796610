"""Reads a dbt project: its artifacts, its settings, and what each model depends on."""
