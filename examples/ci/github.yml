# For a private repository of the instructor's, as .github/workflows/grade.yml. It holds a copy of
# this project in lmkata/, the work in submissions/, and course.toml. GRADE_SEED is a secret.
name: Grade the class
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./lmkata
        with:
          submissions: submissions
          settings: course.toml
          seed: ${{ secrets.GRADE_SEED }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results
