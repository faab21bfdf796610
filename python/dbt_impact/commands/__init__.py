"""One module for each subcommand of `dbt-impact`."""
