name: regretproof
description: Checks the proofs in .thm and LaTeX files, and marks each failing line in the pull request.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  junit:
    description: A file to write the verdicts to, as JUnit XML.
    default: ""
  second-opinion:
    description: Whether cvc5, SymPy and mpmath repeat what each verdict takes on trust.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install regretproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/regretproof"
        "$RUNNER_TEMP/regretproof/bin/pip" install -q -c "$GITHUB_ACTION_PATH/constraints.txt" "${GITHUB_ACTION_PATH}[cvc5]"
    - name: Check the proofs
      shell: bash
      # The inputs pass through the environment, so that the shell never reads them as code.
      env:
        PATHS: ${{ inputs.paths }}
        JUNIT: ${{ inputs.junit }}
        SECOND_OPINION: ${{ inputs.second-opinion }}
      run: |
        options=()
        paths=()
        if [ -n "$JUNIT" ]; then options+=("--junit=$JUNIT"); fi
        case "$SECOND_OPINION" in
          true) options+=(--second-opinion) ;;
          false) ;;
          *) echo "error: second-opinion must be true or false" >&2; exit 2 ;;
        esac
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"$PATHS"
        "$RUNNER_TEMP/regretproof/bin/regretproof" check "${options[@]}" -- "${paths[@]:-.}"
