# shellcheck shell=bash disable=SC2034
# Installs what ./run needs, on Debian and Ubuntu.

LIBRARY_PACKAGES=(libgmp-dev liblmdb-dev libxxhash-dev nettle-dev libjansson-dev libinih-dev libisal-dev libzstd-dev
    libcurl4-openssl-dev libsecp256k1-dev libseccomp-dev libutf8proc-dev libsnappy-dev liblz4-dev libbrotli-dev)
BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config tzdata "${LIBRARY_PACKAGES[@]}")
TEST_PACKAGES=(libcmocka-dev python3-pytest python3-pytest-xdist python3-pycryptodome python3-lmdb python3-xxhash
    zstd jq strace curl postgresql systemd)
CLANG_PACKAGES=(clang libomp-dev)
LINT_PACKAGES=(clang-format clang-tidy flake8 mypy shellcheck zsh)

# The distribution's own, which is the one that sees its packages.
PYTHON=${PYTHON:-/usr/bin/python3}

need() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the likes of these yourself: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    local root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || root=(sudo "${root[@]}")
    echo "Installing ${missing[*]}" >&2
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME PROGRAM PACKAGE...: puts PROGRAM on the PATH, from conda-forge into build/conda/NAME.
need_conda() {
    local prefix=$PWD/build/conda/$1 program=$2 manager
    shift 2
    PATH=$PATH:$prefix/bin
    [[ ! -x $prefix/bin/$program ]] || return 0
    if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
        command -v "$program" >/dev/null && return
        echo "$program is missing. Put it on the PATH, or install micromamba so that it can come from conda-forge." >&2
        return 1
    fi
    echo "Installing from conda-forge into $prefix: $*" >&2
    "$manager" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
}

# need_npm FOLDER: installs what its package.json names.
need_npm() {
    [[ ! $1/node_modules -nt $1/package.json ]] || return 0
    command -v npm >/dev/null || need nodejs npm
    echo "Installing the npm packages of $1/package.json" >&2
    npm install --prefix "$1" --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error >/dev/null
    touch "$1/node_modules"
}

# need_arm_libraries FOLDER: unpacks them there, with an apt state of its own, so that the system stays as it is.
need_arm_libraries() {
    [[ ! -e $1/unpacked ]] || return 0
    local state=$PWD/$1/apt package
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
        -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
    echo "Unpacking the libraries for aarch64 into $1" >&2
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    "${apt[@]}" update
    "${apt[@]}" install -y --download-only --no-install-recommends "${LIBRARY_PACKAGES[@]}" libcmocka-dev
    for package in "$state"/archives/*.deb; do
        # The C library comes with the compiler, but without iconv's modules.
        case ${package##*/} in
        libc6_*) dpkg-deb --fsys-tarfile "$package" | tar -x -C "$1" --wildcards '*/gconv/*' ;;
        libc6*) ;;
        *) dpkg-deb --extract "$package" "$1" ;;
        esac
    done
    touch "$1/unpacked"
}



need_browser() {
    need python3-selenium
    # Ubuntu has Chromium only as a snap, so there the browser tests run only if the drivers are on the PATH.
    if grep -qs '^ID=debian' /etc/os-release; then
        need chromium chromium-driver firefox-esr fonts-dejavu-core
        # Debian has no geckodriver. Without a conda manager, the tests in Firefox are skipped.
        need_conda browser geckodriver geckodriver || true
    fi
}

# Without a conda manager, the tests that need these are skipped.
need_parquet_peers() {
    (need_conda parquet python pyarrow python-duckdb) || true
}
