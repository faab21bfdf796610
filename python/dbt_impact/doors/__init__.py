"""Puts questions to the registry without loading the user's project.

The answers come from the package's own macros. dbt runs them in this process, in a small project
that holds nothing else, through the adapter and the profile of the user.
"""
