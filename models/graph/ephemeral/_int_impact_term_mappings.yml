version: 2

models:
  - name: int_impact_term_mappings
    description: One row for each place where a term is mapped to a column. The glossary and its gaps read it.
