"""Reads BI tools into a seed: which warehouse columns reach which dashboard, and how.

An importer, such as `superset`, describes what it finds as the datasets and reports of
`content.py`. It needs no dbt artifacts: the refresh matches the tables' names to dbt's relations.
"""
