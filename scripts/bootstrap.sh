# Sourced by the other scripts. It needs only Python 3.11, and installs into this checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

find_python() {
  local python system=
  # A distribution's Python is optimized. One that pyenv compiled takes half as long again.
  /usr/bin/python3 -c 'import ensurepip' 2>/dev/null && system=/usr/bin/python3
  for python in $system python3 python3.11 python3.12 python3.13 python3.14 python; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -c 'import sys; print(sys.executable)'
      return
    fi
  done
  fail "jupyter-orca needs Python 3.11 or later. Install it, put it on PATH and run this again."
}

install_uv() {
  local python=$1 pip=(-m pip install --quiet --disable-pip-version-check)
  echo "Installing uv into $root/.tools" >&2
  if "$python" -m pip --version >/dev/null 2>&1; then
    PIP_ROOT_USER_ACTION=ignore "$python" "${pip[@]}" --upgrade --target "$root/.tools" uv >&2
  elif "$python" -m venv "$root/.tools" >/dev/null 2>&1; then
    "$root/.tools/bin/python" "${pip[@]}" uv >&2
  else
    fail "$python has neither pip nor venv. Install one (on Debian, python3-venv) and try again."
  fi
}

# Brings .venv up to date and puts it first on PATH. The arguments are for `uv sync`.
sync_environment() {
  local python options=(--project "$root" --inexact)
  has git || fail "jupyter-orca needs git 2.38 or later. Install it and run this again."
  python=$(find_python)
  [ -x "$root/.tools/bin/uv" ] || install_uv "$python"
  # Naming a Python for an existing environment could make uv replace it.
  [ -x "$root/.venv/bin/python" ] || options+=(--python "$python")
  export VIRTUAL_ENV="$root/.venv"
  UV_PROJECT_ENVIRONMENT=$VIRTUAL_ENV "$root/.tools/bin/uv" sync "${options[@]}" "$@"
  export PATH="$VIRTUAL_ENV/bin:$PATH"
}

# Installs a folder's locked npm packages, unless they are there already.
sync_node_modules() {
  if [ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ]; then
    (cd "$1" && npm ci --no-audit --no-fund)
  fi
}
