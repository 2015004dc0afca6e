# Finds or installs the tools that build.sh needs. Sourced from the project's root.

CACHE="${HOPSCOTCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hopscotch}"
mkdir -p "$CACHE"
export HOPSCOTCH_CACHE="$CACHE" CARGO_BUILD_BUILD_DIR="${CARGO_BUILD_BUILD_DIR:-$CACHE/build}"

fail() {
  echo "build.sh: $*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

# Shared memory needs a standard library built with atomics, and a pool thread's panic needs unwinding.
# The folder is its own because build scripts notice RUSTC_BOOTSTRAP, and would rebuild at each switch.
for_wasm() {
  RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind CARGO_BUILD_BUILD_DIR="$CARGO_BUILD_BUILD_DIR-wasm" "$@"
}

rustup_suffices() {
  has rustup && has node || return 1
  node -e 'process.exit(Number(process.versions.node.split(".")[0]) < 22 ? 1 : 0)' || return 1
  local needed own
  needed=$(sed -n 's/^rust-version = "1\.\(.*\)"/\1/p' Cargo.toml)
  own=$(rustc --version 2>/dev/null | cut -d. -f2)
  [ "${own:-0}" -ge "$needed" ] &&
    rustup target add wasm32-unknown-unknown >/dev/null 2>&1 &&
    rustup component add rust-src clippy rustfmt >/dev/null 2>&1
}

use_conda() {
  local prefix="$CACHE/conda"
  if ! cmp -s environment.yml "$prefix/environment.yml"; then
    echo "Installing the toolchain in $prefix"
    if has micromamba; then
      micromamba create --yes --quiet --prefix "$prefix" --file environment.yml
    elif has conda; then
      conda env update --quiet --prune --prefix "$prefix" --file environment.yml
    else
      fail "install either micromamba (or conda), or rustup with a current stable Rust and Node.js 22 or later"
    fi
    cp environment.yml "$prefix/"
  fi
  # First on the path, or `cargo clippy` would run rustup's copy.
  export PATH="$prefix/bin:$PATH"
}

# need_crate PROGRAM CRATE VERSION
need_crate() {
  if [[ "$("$1" --version 2>/dev/null)" != *" $3"* ]]; then
    echo "Building $1 $3, once"
    (cd "$CACHE" && CARGO_PROFILE_RELEASE_OPT_LEVEL=1 env -u CARGO_BUILD_BUILD_DIR cargo install "$2" --version "$3" --locked --force --root tools)
  fi
}

need_toolchain() {
  export PATH="$CACHE/tools/bin:$PATH"
  if [ -f "$CACHE/conda/environment.yml" ] || ! rustup_suffices; then
    use_conda
  fi
  has cc || fail "install a C compiler, which Rust links with"
  has wasm-pack || need_crate wasm-pack wasm-pack 0.14.0
  need_crate wasm-bindgen wasm-bindgen-cli "$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)"
}

need_node_modules() {
  if ! cmp -s www/package-lock.json www/node_modules/.installed; then
    (cd www && npm ci --no-audit --no-fund && cp package-lock.json node_modules/.installed)
  fi
}

# Prints the path of the first of these programs that exists.
first_of() {
  for program in "$@"; do
    command -v "$program" && return
  done
  return 1
}

need_chromium() {
  CHROMIUM="${CHROMIUM:-$(first_of chromium chromium-browser google-chrome)}" || fail "install Chromium, or set CHROMIUM to its path"
  export CHROMIUM
}

need_browsers() {
  if ! has chromedriver || ! has WebKitWebDriver || ! has xvfb-run || ! first_of firefox firefox-esr >/dev/null; then
    if [ "$(id -u)" = 0 ] && has apt-get; then
      apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium chromium-driver firefox-esr webkit2gtk-driver xvfb xauth
    else
      fail "the tests need Chromium, Firefox and WebKit (on Debian: apt-get install chromium chromium-driver firefox-esr webkit2gtk-driver xvfb xauth)"
    fi
  fi
  need_chromium
  has geckodriver || need_crate geckodriver geckodriver 0.36.0
  export WASM_BINDGEN_TEST_WEBDRIVER_JSON="$CACHE/webdriver.json" WASM_BINDGEN_TEST_TIMEOUT=180
  FIREFOX="${FIREFOX:-$(first_of firefox firefox-esr)}"
  GECKODRIVER="$(first_of geckodriver)"
  export FIREFOX GECKODRIVER
  node www/tests/webdriver-settings.js >"$WASM_BINDGEN_TEST_WEBDRIVER_JSON"
}

need_rivals() {
  export RIVALS="$CACHE/rivals"
  [ -d "$RIVALS/node_modules" ] || npm install --prefix "$RIVALS" --silent --ignore-scripts webr@0.6.1 pyodide@314.0.8
  compgen -G "$RIVALS/numpy-*.whl" >/dev/null || python3 -m pip download --quiet --no-deps --only-binary=:all: \
    --python-version 3.14 --platform pyemscripten_2026_0_wasm32 --dest "$RIVALS" numpy==2.6.0
}

need_systemds() {
  has java || fail "this runs SystemDS, which needs Java 17"
  export SYSTEMDS_HOME="$CACHE/systemds/systemds"
  [ -d "$SYSTEMDS_HOME" ] || python3 -m pip install --quiet --no-deps --target "$CACHE/systemds" systemds==3.4.0
}

need_spark() {
  need_systemds
  export SPARK_HOME="$CACHE/spark/pyspark" PATH="$CACHE/spark/pyspark/bin:$PATH"
  [ -d "$SPARK_HOME" ] || python3 -m pip install --quiet --target "$CACHE/spark" pyspark==3.5.7
}
