name: railcheck gallery review
description: Shows what a pull request does to a repository's diagrams, and whether it made them worse.
branding:
  icon: git-pull-request
  color: green

inputs:
  base:
    description: >-
      The git ref to compare with. The default is the base of a pull request's merge commit, which
      a checkout with `fetch-depth: 2` has.
    default: HEAD^1
  paths:
    description: >-
      Maps, SVGs, layout JSON and directories, one per line. By default every SVG and layout in the
      repository, and the maps that gallery/gallery.toml lists or else every map.
    default: ""
  build-command:
    description: A shell command, run on each side, that writes its SVGs into `$RAILCHECK_OUT`.
    default: ""
  fail-on:
    description: What fails the job, one of `changes`, `visible-changes`, `new-errors` and `never`.
    default: new-errors
  debug:
    description: Whether to overlay ports, hidden stations and waypoints.
    default: "false"
  artifact-name:
    description: The name under which the review page is uploaded.
    default: gallery-diff
  railcheck:
    description: A railcheck binary to use. By default the action compiles its own version.
    default: ""

outputs:
  changed:
    description: "`true` if any diagram differs."
    value: ${{ steps.compare.outputs.changed }}
  folder:
    description: The directory that holds index.html, summary.md and diff.json.
    value: ${{ steps.compare.outputs.folder }}
  artifact-url:
    description: Where to download the page.
    value: ${{ steps.upload.outputs.artifact-url }}

# No step uses a token or a secret, and inputs reach the shell only as variables.
runs:
  using: composite
  steps:
    - name: Install railcheck
      if: inputs.railcheck == ''
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/railcheck"

    - name: Compare the galleries
      id: compare
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BUILD_COMMAND: ${{ inputs.build-command }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_DEBUG: ${{ inputs.debug }}
        INPUT_RAILCHECK: ${{ inputs.railcheck }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: '"$GITHUB_ACTION_PATH/scripts/action_compare"'

    - name: Upload the page
      id: upload
      if: ${{ !cancelled() && steps.compare.outputs.changed == 'true' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.compare.outputs.folder }}

    - name: Link the page
      if: ${{ !cancelled() && steps.upload.outputs.artifact-url != '' }}
      shell: bash
      env:
        URL: ${{ steps.upload.outputs.artifact-url }}
      run: echo "[Download the review page]($URL)" >>"$GITHUB_STEP_SUMMARY"
