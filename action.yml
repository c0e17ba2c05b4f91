name: Grade a class with lmkata
description: Grades a folder or zip of submissions, confined, with this copy of the checks.
inputs:
  submissions:
    description: A folder or zip of submissions
    required: true
  seed:
    description: A whole number for the hidden cases. Keep it in a secret.
    required: true
  out:
    description: The assignment folder, which gets the work and the results
    default: results
  settings:
    description: A settings file that chooses lessons and points
  roster:
    description: A CSV of the whole class
  adjustments:
    description: A CSV of overrides and penalties
  kit:
    description: A kit's folder, in place of the built-in kit
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.15"
    - name: Install
      shell: bash
      run: |
        python3 -I -m venv "$RUNNER_TEMP/lmkata"
        "$RUNNER_TEMP/lmkata/bin/pip" install -q "$GITHUB_ACTION_PATH"
    - name: Grade
      shell: bash
      env:
        SUBMISSIONS: ${{ inputs.submissions }}
        SEED: ${{ inputs.seed }}
        OUT: ${{ inputs.out }}
        SETTINGS: ${{ inputs.settings }}
        ROSTER: ${{ inputs.roster }}
        ADJUSTMENTS: ${{ inputs.adjustments }}
        KIT: ${{ inputs.kit }}
      run: |
        "$RUNNER_TEMP/lmkata/bin/grade" class --out="$OUT" --seed="${SEED:?Set the secret that holds the seed.}" \
          ${SETTINGS:+"--settings=$SETTINGS"} ${ROSTER:+"--roster=$ROSTER"} \
          ${ADJUSTMENTS:+"--adjustments=$ADJUSTMENTS"} ${KIT:+"--kit=$KIT"} -- "$SUBMISSIONS"
