# shellcheck shell=bash
# What every script starts with: the checkout as its working folder, the cache, and the set-up functions.

set -euo pipefail

say() { printf 'planlab: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

usage() {
  printf 'usage: %s\n' "$*" >&2
  exit 2
}

absolute() {
  case $1 in
    /*) printf '%s\n' "$1" ;;
    *) printf '%s\n' "$PWD/$1" ;;
  esac
}

PLANLAB_CACHE=$(absolute "${PLANLAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/planlab}")
CARGO_TARGET_DIR=$(absolute "${CARGO_TARGET_DIR:-$PLANLAB_CACHE/target}")
export PLANLAB_CACHE CARGO_TARGET_DIR
mkdir -p "$PLANLAB_CACHE" || die "cannot make the cache $PLANLAB_CACHE. Set PLANLAB_CACHE to a folder of yours."
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

WASM=wasm32-unknown-unknown
BINDGEN_VERSION=$(sed -n '/^name = "wasm-bindgen"$/{n;s/^version = "\(.*\)"$/\1/p;}' Cargo.lock)
BINDGEN_HOME=$PLANLAB_CACHE/wasm-bindgen-$BINDGEN_VERSION
# It must fit the wasm_split_helpers of Cargo.toml, and cannot tell its version, so only the cache's is used.
SPLIT_VERSION=0.2.4
WASM_SPLIT=$PLANLAB_CACHE/wasm-split-$SPLIT_VERSION/bin/wasm-split-cli

# A tool is in the cache only because the machine's own was missing or would not do, so the cache comes first.
CACHED_TOOLS=$PLANLAB_CACHE/conda/bin:$BINDGEN_HOME/bin:$PLANLAB_CACHE/bin
case $PATH in
  "$PWD/node_modules/.bin:$CACHED_TOOLS:"*) ;;
  *) export PATH=$PWD/node_modules/.bin:$CACHED_TOOLS:$PATH ;;
esac

source scripts/lib/install.sh
source scripts/lib/tools.sh
source scripts/lib/python.sh
source scripts/lib/target.sh
source scripts/lib/tpch.sh
