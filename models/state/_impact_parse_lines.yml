version: 2

models:
  - name: impact_parse_lines
    description: >
      One row for each line of the last column parse that the registry was given. The lines are those of the seed
      that `dbt-impact parse` writes. They share a table so that a parse is replaced in one step, and a model's
      fingerprint never stands beside the edges of another parse.
    columns:
      - {name: source_asset_id, description: The asset that an edge reads. Null on other lines.}
      - {name: source_column, description: "The column that it reads, in lower case where that is safe, or `*`."}
      - {name: target_asset_id, description: "The asset that the line is about, or `*` for the whole parse."}
      - {name: target_column, description: "Its column, in lower case where that is safe, or `*`."}
      - {name: source_spelling, description: The source column as the parser spelled it.}
      - {name: target_spelling, description: The target column as the parser spelled it.}
      - {name: kind, description: An edge's kind.}
      - {name: clause, description: The clauses in which an edge's column is read.}
      - {name: status, description: "What a line that is no edge says, such as `resolved` or `column`."}
      - {name: fingerprint, description: "What a model's parse holds for, to compare with today's."}
      - {name: stated_fingerprint, description: "The same as the parser wrote it, which may be of format v1."}
      - {name: detail, description: "Why a model is unresolved, or the name of something that dbt does not know."}
      - {name: edge_count, description: The number of edges that the parser wrote for a model.}
      - {name: parsed_on, description: "The date of the parse, on the line whose status is `format`."}
      - {name: digest, description: "A digest of all the asset's lines, so that unchanged ones are not loaded again."}
