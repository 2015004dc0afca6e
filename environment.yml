# The toolchain for machines where rustup cannot supply the wasm32 target and rust-src.
name: hopscotch
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-src=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - wasm-pack=0.14.0
  - binaryen=121
  - nodejs=26
  - geckodriver
