# shellcheck shell=bash
# Installs development tools on demand. Source it from the root of the checkout.

# require_command COMMAND PACKAGE: installs a Debian package unless its command is on the PATH.
require_command() {
  command -v "$1" >/dev/null && return
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$2"
}

require_node_modules() {
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund
}

# require_python_packages NAME REQUIREMENT...: puts a virtual environment with these packages on the PATH.
require_python_packages() {
  local venv="$PWD/target/tools/$1"
  shift
  if [ "$(cat "$venv/installed" 2>/dev/null)" != "$*" ]; then
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet "$@"
    echo "$*" >"$venv/installed"
  fi
  PATH="$venv/bin:$PATH"
}
