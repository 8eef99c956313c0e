- id: railcheck
  name: railcheck check
  description: Checks each changed map through all four layers.
  entry: railcheck check
  language: rust
  files: \.mmd$
  require_serial: true

- id: railcheck-svg
  name: railcheck check (SVG)
  description: Checks each changed SVG diagram with the render oracle.
  entry: railcheck check
  language: rust
  files: \.svgz?$
  require_serial: true

- id: railcheck-render
  name: railcheck render
  description: Redraws and validates the SVG beside each changed map.
  entry: railcheck render --validate
  language: rust
  files: \.mmd$
  require_serial: true
