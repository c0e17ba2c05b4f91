# For a private project of the instructor's, as .gitlab-ci.yml. It holds a copy of this project in
# lmkata/, the work in submissions/, and course.toml. GRADE_SEED is a masked variable.
grade:
  image: python:3.15
  script:
    - python3 -I -m venv .venv
    - .venv/bin/pip install -q ./lmkata
    - .venv/bin/grade class submissions --out results --settings course.toml --seed "${GRADE_SEED:?Set the variable that holds the seed.}"
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml
