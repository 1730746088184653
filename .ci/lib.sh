# shellcheck shell=bash
# What the CI steps share: ways to install a tool once, outside the checkout.

CI_CACHE=${EVERFIND_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/everfind-ci}
mkdir -p "$CI_CACHE"

# apt_install PACKAGE...: installs the Debian packages that are missing.
apt_install() (
    exec 9>"$CI_CACHE/apt.lock"
    flock 9
    local package missing=() sudo=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get -qq update
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
        install --no-install-recommends "${missing[@]}" >/dev/null
)

# conda_install NAME SPEC...: puts programs from conda-forge on PATH.
conda_install() {
    local prefix=$CI_CACHE/conda-$1
    shift
    (
        flock 9
        [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ] || exit 0
        rm -rf "$prefix"
        micromamba create -q -y -p "$prefix" -c conda-forge "$@" && echo "$*" >"$prefix/.specs"
    ) 9>"$prefix.lock"
    export PATH=$prefix/bin:$PATH
}

# python_env NAME REQUIREMENT...: puts a virtual environment with those packages on PATH.
python_env() {
    local prefix=$CI_CACHE/python-$1
    shift
    (
        flock 9
        [ -x "$prefix/bin/pip" ] || python3 -m venv "$prefix"
        "$prefix/bin/pip" install -q --disable-pip-version-check --no-compile "$@"
    ) 9>"$prefix.lock"
    export PATH=$prefix/bin:$PATH
}

# npm_install FOLDER: puts Node on PATH, and installs what that folder's lock file names.
npm_install() {
    # The agent hosts need a newer Node than Debian's.
    conda_install node nodejs=24
    (
        flock 9
        cd "$1" || exit
        cmp -s package-lock.json node_modules/.installed-lock ||
            { npm ci --loglevel=error --no-audit --no-fund && cp package-lock.json node_modules/.installed-lock; }
    ) 9>"$CI_CACHE/npm-${1##*/}.lock"
}

use_cross_tools() {
    apt_install wine wine64 gcc-mingw-w64-x86-64-win32
    eval "$(scripts/cross-env)"
}

# From here on, cargo's builds of the workspace are clippy's too, and a warning fails them.
lint_while_building() {
    export RUSTC_WORKSPACE_WRAPPER=$PWD/.ci/lint-rustc
}

# stop_at OPTION "$@": ends the step here if it was given that option.
stop_at() {
    [ "$1" != "${2:-}" ] || exit 0
}
