version: 2

models:
  - name: impact_client_markers
    description: How a query log gives away the tool that sent a query. The longest marker wins.
    columns:
      - {name: client, description: The tool's name.}
      - {name: client_type, description: "bi, or job for a tool whose reads count as scheduled."}
      - {name: found_in, description: "comment for the query's text, or client for the log's field."}
      - {name: marker, description: "The text to find, whatever its case."}
