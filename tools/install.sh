# shellcheck shell=bash
# Installs what a command lacks: Debian's packages and sources, and conda-forge's toolchains.

need_packages() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this is not Debian, so make sure of your system's equivalents of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "dev: installing Debian packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; }; then
    echo "dev: could not install them. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
}

need_compiler() {
  need_packages g++ cmake ninja-build ccache libhwy-dev libfast-float-dev libutf8proc-dev zlib1g-dev \
    libcli11-dev libfmt-dev nlohmann-json3-dev libxxhash-dev libjs-chart.js libprotozero-dev
}

need_test_tools() {
  need_compiler
  need_packages libgtest-dev libgmock-dev locales clang ruby python3-venv python3-dev
  if ! cmp -s requirements-dev.txt .venv/requirements-dev.txt; then
    echo "dev: installing Python packages in .venv" >&2
    python3 -m venv .venv
    .venv/bin/pip install -q -r requirements-dev.txt
    cp requirements-dev.txt .venv/
  fi
  if [[ ! -d build/locale ]]; then
    mkdir -p build/locale
    localedef -i de_DE -f UTF-8 build/locale/de_DE.UTF-8
  fi
}

# need_conda NAME PACKAGE...: an environment in build-tools/NAME.
need_conda() {
  local folder=build-tools/$1
  [[ $(cat "$folder.txt" 2>/dev/null) == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "dev: this command takes its toolchain from conda-forge. Install micromamba, and run it again." >&2
    exit 1
  fi
  echo "dev: installing from conda-forge: ${*:2}" >&2
  rm -rf "$folder"
  micromamba create -y -q -p "$PWD/$folder" -c conda-forge "${@:2}" >/dev/null
  echo "$*" >"$folder.txt"
}

# Unpacks Debian's source of each library, and sets `from_source` to the CMake flags that build from
# those. It leaves the system's package lists alone.
need_sources() {
  local root=$PWD/build-tools/sources name
  local -A packages=([HWY]=highway [FMT]=fmtlib [FAST_FLOAT]=fast-float [JSON]=nlohmann-json3 [CLI11]=cli11
    [UTF8PROC]=utf8proc [XXHASH]=xxhash [PROTOZERO]=protozero [ZLIB]=zlib [GOOGLETEST]=googletest)
  local apt=(apt-get -qq -o Dir::Etc::sourcelist="$root/sources.list" -o Dir::Etc::sourceparts=-
    -o Dir::State::Lists="$root/lists" -o Dir::Cache="$root/cache" -o APT::Sandbox::User="$(id -un)")
  if [[ ! -f $root/unpacked ]]; then
    need_packages dpkg-dev
    mkdir -p "$root"/{lists/partial,cache}
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Codename: bookworm' |
      sort -u >"$root/sources.list"
    (cd "$root" && "${apt[@]}" update && "${apt[@]}" source "${packages[@]}" >/dev/null && touch unpacked)
  fi
  from_source=(-DSALTUS_FETCH=ON)
  for name in "${!packages[@]}"; do
    from_source+=("-DFETCHCONTENT_SOURCE_DIR_$name=$(echo "$root/${packages[$name]}"-*/)")
  done
}
