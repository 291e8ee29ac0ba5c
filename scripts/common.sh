# Functions for the scripts, which run from the project's root.

# Installs those of the Debian packages that are missing. Elsewhere, CMake says what it cannot find.
need() {
  command -v apt-get >/dev/null || return 0
  local missing=() package root=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || root=(sudo)
  echo "Installing ${missing[*]}"
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
  need g++ make cmake ninja-build git libeigen3-dev nlohmann-json3-dev zlib1g-dev libstb-dev libfast-float-dev \
    libutf8proc-dev libarchive-dev libpugixml-dev libcli11-dev catch2 libbenchmark-dev
}

configure() {
  need_build_packages
  cmake --preset default "$@" >/dev/null
}

build() { cmake --build "$@" -j "$(nproc)"; }

# Installs a requirements file into build/venv, or into the environment named second.
python_environment() {
  local folder=${2:-build/venv}
  need python3-venv
  [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
  "$folder/bin/pip" install -q --disable-pip-version-check -r "$1"
}

# The same, and then this checkout's wheel.
environment_with_lvq() {
  python_environment "$1" "$2"
  scripts/wheel build
  "$2/bin/pip" install -q --disable-pip-version-check --force-reinstall --no-deps build/dist/*.whl
}
