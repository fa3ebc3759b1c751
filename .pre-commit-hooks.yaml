- id: lineal-diff
  name: lineal diff
  description: Stops a commit whose changes to SQL or dbt break something.
  entry: lineal diff --base HEAD
  language: python
  pass_filenames: false
  # A commit that only deletes files matches no pattern, and can break the most.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
