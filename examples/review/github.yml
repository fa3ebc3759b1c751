# Save as .github/workflows/lineal.yml. OWNER/lineal is your copy of Lineal's repository.
name: Lineal
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: lineal-${{ github.ref }}
  cancel-in-progress: true
jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/lineal@main
        with:
          path: sql
          dialect: postgres
