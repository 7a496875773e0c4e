# shellcheck shell=bash
# Set-up steps for the other scripts, which source this file from the project's root.
# Each step does nothing when its work is already done, and reports on standard error.

EDITORS_PREFIX=$PWD/.tools/editors
NEWEST_PYTHON=$PWD/.tools/newest-python

say() {
    printf '%s\n' "$*" >&2
}

fail() {
    say "error: $*"
    exit 2
}

# install_debian_packages PACKAGE...
install_debian_packages() {
    command -v dpkg-query >/dev/null || {
        say "This is not Debian, so these are yours to install: $*"
        return
    }
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    say "Installing from Debian: ${missing[*]}"
    # A source that is out of reach need not be one that these packages come from.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" -o DPkg::Lock::Timeout=600 install -y --no-install-recommends "${missing[@]}" >&2
}

find_python() {
    local python
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            printf '%s\n' "$python"
            return
        fi
    done
    fail "ll-lsp needs Python 3.11 or later. Install it, or name it in \$PYTHON."
}

# install_project [EXTRA]: makes .venv, with the project in it, and puts it first on PATH.
install_project() {
    local python stamp=.venv/installed-${1:-base}.toml
    if [[ ! -x .venv/bin/pip ]]; then
        python=$(find_python) || exit
        "$python" -c 'import ensurepip' 2>/dev/null || install_debian_packages python3-venv
        "$python" -m venv .venv
    fi
    if ! cmp -s pyproject.toml "$stamp"; then
        say "Installing ll-lsp in .venv"
        .venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}" >&2
        cp pyproject.toml "$stamp"
    fi
    export PATH=$PWD/.venv/bin:$PATH
    # pip compiles no editable package. Under PYTHONDONTWRITEBYTECODE, every start would do it.
    python -m compileall -q ll_lsp >&2 || true
}

# The tests compare our verdicts with LLVM's, and check what real compilers write.
install_judges() {
    install_debian_packages llvm-22 llvm-22-tools llvm-14 clang-22 clang-19 clang-14 g++ \
        llvm-22-dev llvm-14-dev # For the plugin of faulty passes.
    command -v rustc >/dev/null || install_debian_packages rustc
}

# install_conda_packages PREFIX PACKAGE...
install_conda_packages() {
    local conda prefix=$1 stamp=$1/installed.txt
    shift
    [[ $(cat "$stamp" 2>/dev/null) != "$*" ]] || return 0
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "these come from conda-forge: $*. Install micromamba, or use scripts/test --no-editors."
    say "Installing from conda-forge: $*"
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" >&2 || return
    printf '%s\n' "$*" >"$stamp"
}

# With ll-lsp as a user installs it, and what tests/cli needs. To move on, delete the folder.
install_newest_python() {
    install_conda_packages "$NEWEST_PYTHON" python pip
    "$NEWEST_PYTHON/bin/python" -m pip install --quiet --disable-pip-version-check \
        . jsonschema psutil pytest pytest-asyncio pytest-xdist >&2
}

# Debian's Neovim and Emacs are too old, and it has no VS Code.
install_editors() {
    install_debian_packages chromium fonts-dejavu-core
    install_conda_packages "$EDITORS_PREFIX" nvim=0.12 emacs=30 code-server=4
    # code-server brings a Node.js, which serves to build the extension where there is no other.
    export PATH=$PATH:$EDITORS_PREFIX/bin
}
