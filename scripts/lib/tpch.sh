# shellcheck shell=bash
# TPC-H's tables and queries, and TPC-DS's tables, generated once for each scale.

# need_tpch SCALE: leaves the folder's path in PLANLAB_TPCH.
need_tpch() {
  local generator partial
  generator=$({ cat tests/src/tpch.rs tests/examples/tpch_files.rs; grep -A1 '^name = "tpchgen"$' Cargo.lock; } | cksum)
  export PLANLAB_TPCH=$PLANLAB_CACHE/tpch-$1-${generator%% *}
  [ -d "$PLANLAB_TPCH" ] && return
  say "generating TPC-H at scale $1 into $PLANLAB_TPCH"
  partial=$PLANLAB_TPCH.partial
  rm -rf "$partial"
  # With no package named, the dependencies are the ones that `cargo test` built.
  cargo run --quiet --example tpch_files -- "$1" "$partial"
  mv "$partial" "$PLANLAB_TPCH"
}

# need_tpcds SCALE: leaves the folder's path in PLANLAB_TPCDS. It needs the tests' Python.
need_tpcds() {
  local generator
  generator=$(grep '^tpcgen-cli==' "$PYTHON_PACKAGES")
  export PLANLAB_TPCDS=$PLANLAB_CACHE/tpcds-$1-${generator##*=}
  [ -d "$PLANLAB_TPCDS" ] && return
  say "generating TPC-DS at scale $1 into $PLANLAB_TPCDS"
  rm -rf "$PLANLAB_TPCDS.partial"
  "$PYTHON_HOME/bin/tpcgen-cli" tpcds parquet --scale-factor "$1" --output-dir "$PLANLAB_TPCDS.partial"
  mv "$PLANLAB_TPCDS.partial" "$PLANLAB_TPCDS"
}

# need_tpcds_arrow: adds the Arrow streams that DuckDB-Wasm loads to PLANLAB_TPCDS.
need_tpcds_arrow() {
  local folder=$PLANLAB_TPCDS/arrow
  [ -d "$folder" ] && return
  need_bench_python
  say "converting TPC-DS to Arrow streams in $folder"
  rm -rf "$folder.partial"
  "$PYTHON_HOME/bin/python" tests/bench/to_arrow.py "$PLANLAB_TPCDS" "$folder.partial"
  mv "$folder.partial" "$folder"
}
