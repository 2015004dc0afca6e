#!/usr/bin/env bash
# Sets up what is missing, then builds target/release/hopscotch and the static site www/dist/.
#
#   ./build.sh                 build
#   ./build.sh site            build only the site
#   ./build.sh serve           build the site and serve the playground (PORT, 8080 by default)
#   ./build.sh test            run every quick check
#   ./build.sh test-long       run the optimizer's slow tests
#   ./build.sh test-spark      run exports on Spark, and compare forecasts with SystemDS's plans
#   ./build.sh test-packages   install the crate and the npm package elsewhere, and run them
#   ./build.sh fuzz            fuzz the compiler, each file reader and the link decoder, for ten minutes each
#   ./build.sh bench           build, then run the benchmarks
#   ./build.sh screenshot      make the README's picture
#
# Tools and build files go to HOPSCOTCH_CACHE, by default ~/.cache/hopscotch.
set -euo pipefail
cd "$(dirname "$0")"
source build/toolchain.sh
source build/fuzz.sh

build_native() {
  cargo build --release --locked --bin hopscotch
}

build_site() {
  need_node_modules
  for_wasm wasm-pack build --target web --release --mode no-install --no-pack --out-dir www/pkg --out-name hopscotch -- --locked
  # The detector shares no memory, so it takes none of the flags in .cargo/config.toml.
  RUSTFLAGS="" wasm-pack build detector --target web --release --mode no-install --no-pack --out-dir ../www/pkg/detector -- --locked
  (cd www && npm run --silent build)
  cp LICENSE NOTICE www/dist/
  cp www/node_modules/@fontsource/jetbrains-mono/LICENSE www/dist/font-license.txt
}

run_checks() {
  need_browsers
  cargo fmt --all --check
  cargo clippy --locked --workspace --all-targets -- -D warnings
  for_wasm cargo clippy --locked --target wasm32-unknown-unknown --lib --test browser -- -D warnings
  cargo test --locked
  for_wasm wasm-pack test --headless --chrome --firefox --mode no-install --test browser --locked
  build_site
  (cd www && npm run --silent lint && npm run --silent test)
}

case "${1:-build}" in
  build) need_toolchain; build_native; build_site ;;
  site) need_toolchain; build_site ;;
  serve) need_toolchain; build_site; exec node www/bin/hopscotch.js --port "${PORT:-8080}" ;;
  test) need_toolchain; run_checks ;;
  test-long) need_toolchain; cargo test --locked --test native -- --ignored --nocapture ;;
  test-spark) need_toolchain; need_spark; cargo test --locked --test spark -- --ignored --nocapture --test-threads 1 ;;
  test-packages) need_toolchain; need_chromium; need_node_modules; cd www && exec node tests/packages.js ;;
  bench) need_toolchain; need_chromium; need_systemds; need_rivals; build_native; build_site; cd www && exec node bench/run.js "${@:2}" ;;
  fuzz) need_toolchain; fuzz "${@:2}" ;;
  screenshot) need_toolchain; need_chromium; build_site; cd www && exec node bench/screenshot.js ;;
  *) fail "usage: ./build.sh [site|serve|test|test-long|test-spark|test-packages|bench|fuzz|screenshot]" ;;
esac
