name: railcheck render
description: Renders a metro map, and reports whether its images changed.

inputs:
  input:
    description: The map.
    default: assets/metro_map.mmd
  output:
    description: >-
      Output paths, separated by whitespace. By default, the map's `output` directives, or else the
      SVG beside it.
    default: ""
  theme:
    description: A theme that overrides the map's.
    default: ""
  mode:
    description: "`light` or `dark`. By default, an SVG follows the viewer."
    default: ""
  embed-font:
    description: Whether to embed a font subset.
    default: "true"
  extra-args:
    description: More flags of `railcheck render`, separated by whitespace.
    default: ""
  railcheck:
    description: A railcheck binary to use. By default the action compiles its own version.
    default: ""

outputs:
  output-path:
    description: The written files, one per line.
    value: ${{ steps.render.outputs.output-path }}
  changed:
    description: "`true` if git reports any of them as modified or new."
    value: ${{ steps.render.outputs.changed }}

# No step uses a token or a secret, and inputs reach the shell only as variables.
runs:
  using: composite
  steps:
    - name: Install railcheck
      if: inputs.railcheck == ''
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/../.." --root "$RUNNER_TEMP/railcheck"

    - name: Render the map
      id: render
      shell: bash
      env:
        INPUT_MAP: ${{ inputs.input }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_THEME: ${{ inputs.theme }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_EMBED_FONT: ${{ inputs.embed-font }}
        INPUT_EXTRA_ARGS: ${{ inputs.extra-args }}
        INPUT_RAILCHECK: ${{ inputs.railcheck }}
      run: '"$GITHUB_ACTION_PATH/../../scripts/action_render"'
