name: Lineal
description: Grades a pull request's changes to SQL or dbt, and fails on those that break something.
branding:
  icon: git-pull-request
  color: blue

inputs:
  path:
    description: The folder of SQL files, the dbt project or its manifest.
    default: .
  base:
    description: A branch, tag, commit or path to compare with. By default, what the change builds on.
  dialect:
    description: The SQL dialect, unless lineal.yml or dbt says it.
  fail-on:
    description: breaking, changes-rows, changes-values or never. By default, as lineal.yml says.
  waive:
    description: Known breaks, one NAME=REASON to a line.
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  token:
    description: The token that comments. It needs write access to pull requests.
    default: ${{ github.token }}
  extras:
    description: Lineal's extras to install, such as postgres for a store in PostgreSQL.

outputs:
  passed:
    description: true or false.
    value: ${{ steps.diff.outputs.passed }}
  report:
    description: The path of a file that holds the comment's Markdown.
    value: ${{ steps.diff.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install Lineal
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
        # The build hook makes the web app, which a diff does not need.
        HATCH_BUILD_NO_HOOKS: "1"
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/lineal"
        cd "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/lineal/bin/pip" install --quiet --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

    - id: base
      name: Fetch the base
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        TARGET: ${{ github.event.pull_request.base.sha }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
      run: |
        found() { echo "base=$1" >>"$GITHUB_OUTPUT"; exit; }
        if [[ -e $BASE ]]; then found "$(realpath -- "$BASE")"; fi
        if [[ -f $PROJECT ]]; then PROJECT=$(dirname -- "$PROJECT"); fi
        cd -- "$PROJECT"
        shallow=$(git rev-parse --is-shallow-repository)

        if [[ -z $BASE && -n $TARGET ]]; then
          # The event's base can be older than the one that GitHub merged the pull request into.
          read -r first second _ <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs)"
          if [[ $second == "$PROPOSED" ]]; then
            BASE=$first
          else
            if [[ $shallow == true ]]; then
              git fetch --quiet --no-tags --unshallow origin "$TARGET" "$(git rev-parse HEAD)"
            fi
            found "$(git merge-base "$TARGET" HEAD)"
          fi
        fi
        BASE=${BASE:-$BEFORE}
        if [[ $BASE =~ ^0*$ ]]; then
          echo "::error::This event has no commit to compare with. Set the input 'base'."
          exit 2
        fi

        if commit=$(git rev-parse --quiet --verify --end-of-options "$BASE^{commit}"); then
          found "$commit"
        fi
        depth=()
        if [[ $shallow == true ]]; then depth=(--depth=1); fi
        git fetch --quiet --no-tags "${depth[@]}" -- origin "${BASE#origin/}"
        found "$(git rev-parse 'FETCH_HEAD^{commit}')"

    - id: diff
      name: Grade the changes
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        BASE: ${{ steps.base.outputs.base }}
        DIALECT: ${{ inputs.dialect }}
        FAIL_ON: ${{ inputs.fail-on }}
        WAIVE: ${{ inputs.waive }}
        COMMENT: ${{ inputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        options=("--base=$BASE" --format=markdown ${DIALECT:+"--dialect=$DIALECT"} ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        while read -r waiver; do
          options+=(${waiver:+"--waive=$waiver"})
        done <<<"$WAIVE"
        if [[ $COMMENT == true && -n $PULL_REQUEST ]]; then options+=(--post); fi

        report=$(mktemp "$RUNNER_TEMP/lineal-XXXXXX")
        status=0
        "$RUNNER_TEMP/lineal/bin/lineal" diff "${options[@]}" -- "$PROJECT" >"$report" || status=$?
        cat "$report" >>"$GITHUB_STEP_SUMMARY"
        echo "report=$report" >>"$GITHUB_OUTPUT"
        echo "passed=$( ((status)) && echo false || echo true)" >>"$GITHUB_OUTPUT"
        if ((status == 1)); then echo "::error::The changes fail Lineal's check. See the job's summary."; fi
        exit "$status"
