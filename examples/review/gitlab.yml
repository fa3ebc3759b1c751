# Add to .gitlab-ci.yml. To comment, it needs the masked CI/CD variable GITLAB_TOKEN.
lineal:
  image: python:3.11
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  resource_group: lineal-$CI_MERGE_REQUEST_IID
  variables:
    LINEAL_REPOSITORY: https://HOST/lineal.git
    LINEAL_PROJECT: sql
  before_script:
    - pip install --quiet "lineal @ git+$LINEAL_REPOSITORY"
  script:
    # The first is set only in a pipeline for merged results.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --quiet --depth=1 origin "$base"
    - lineal diff "$LINEAL_PROJECT" --base "$base" --post
