# `./build.sh fuzz [TARGET...]`. Finds go to the cache's `fuzz/finds`; each should become a test.

# fuzz_one TARGET
fuzz_one() {
  local seconds="${FUZZ_SECONDS:-600}" corpus="$CACHE/fuzz/$1" finds="$CACHE/fuzz/finds"
  if [ "$1" = link ]; then
    need_node_modules
    (cd www && node tests/fuzz-links.js "$seconds")
    return
  fi
  has cargo-fuzz || need_crate cargo-fuzz cargo-fuzz 0.13.2
  mkdir -p "$corpus" "$finds"
  if [ "$1" = compiler ]; then
    cp tests/conformance/{language,optimizer,errors,parfor}/*.dml www/examples/*.dml "$corpus"
  else
    cp tests/native/samples/systemds/*."$1" "$corpus"
  fi
  # Safe Rust needs no sanitizer, which would take a nightly compiler.
  FUZZ_TARGET="$1" RAYON_NUM_THREADS=1 cargo fuzz run --sanitizer none --debug-assertions --codegen-units 16 input "$corpus" -- \
    -max_total_time="$seconds" -timeout=10 -rss_limit_mb=1500 -max_len=3000 -artifact_prefix="$finds/$1-"
}

fuzz() {
  [ $# -gt 0 ] || set -- compiler csv text mm libsvm binary mtd link
  for target in "$@"; do
    fuzz_one "$target"
  done
}
