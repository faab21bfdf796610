name: dbt-impact diff
description: Reviews a pull request against production's registry, and keeps one comment up to date.

inputs:
  state:
    description: The folder that holds production's manifest.json.
    required: true
  project-dir:
    description: The dbt project.
    default: .
  fail-on:
    description: Fail if this audience or a higher one is affected, or if anything would break.
    default: ""
  allow:
    description: The assets whose change is agreed, one on each line.
    default: ""
  target:
    description: The dbt target to compile with.
    default: ""
  vars:
    description: "dbt's vars as YAML, such as {impact_schema: analytics_impact}."
    default: ""
  token:
    description: A token that may write to the pull request.
    default: ${{ github.token }}
  author:
    description: The login that the token posts as.
    default: github-actions[bot]

# Inputs reach the scripts through the environment only, so that none of them can be run as code.
runs:
  using: composite
  steps:
    - name: Review
      id: review
      shell: bash
      env:
        STATE: ${{ inputs.state }}
        PROJECT: ${{ inputs.project-dir }}
        FAIL_ON: ${{ inputs.fail-on }}
        ALLOW: ${{ inputs.allow }}
        TARGET: ${{ inputs.target }}
        VARS: ${{ inputs.vars }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name || github.event.workflow_run.head_repository.full_name }}
      run: |
        review="$RUNNER_TEMP/dbt-impact.md"
        rm -f "$review"
        # Compiling a branch runs its Jinja with the warehouse's credentials.
        if [ "$GITHUB_EVENT_NAME" != push ] && [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ]; then
          echo "dbt-impact did not review this: it compiles only pull requests from this repository." |
            tee -a "$GITHUB_STEP_SUMMARY"
          # A gate must not pass what it has not seen.
          echo "status=$([ -n "$FAIL_ON" ] && echo 1 || echo 0)" >> "$GITHUB_OUTPUT"
          exit 0
        fi

        options=(--state "$STATE" --project-dir "$PROJECT" --format markdown)
        [ -z "$FAIL_ON" ] || options+=("--fail-on=$FAIL_ON")
        [ -z "$TARGET" ] || options+=("--target=$TARGET")
        [ -z "$VARS" ] || options+=("--vars=$VARS")
        while read -r asset; do
          [ -z "$asset" ] || options+=("--allow=$asset")
        done <<< "${ALLOW//$'\r'/}"

        status=0
        dbt-impact diff "${options[@]}" > "$review" || status=$?
        # An older comment must not stand for a review that failed.
        if [ "$status" -gt 1 ] || [ ! -s "$review" ]; then
          status=2
          echo "### Not reviewed: \`dbt-impact diff\` failed. The job's log has the cause." > "$review"
        fi
        cat "$review" >> "$GITHUB_STEP_SUMMARY"
        echo "status=$status" >> "$GITHUB_OUTPUT"

    # Only this step has the token, and it runs nothing of the branch's.
    - name: Comment
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        AUTHOR: ${{ inputs.author }}
        PROJECT: ${{ inputs.project-dir }}
        NUMBER: ${{ github.event.pull_request.number }}
        STATUS: ${{ steps.review.outputs.status }}
      run: |
        review="$RUNNER_TEMP/dbt-impact.md"
        if [ -n "$NUMBER" ] && [ -f "$review" ]; then
          dbt-impact comment "$review" --pull-request "$NUMBER" "--name=$PROJECT" "--author=$AUTHOR"
        fi
        exit "$STATUS"
