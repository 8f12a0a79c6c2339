# shellcheck shell=bash
# Lets several checkouts share one target folder.
#
# Cargo names a workspace's crates alike in every checkout and judges them by file times, so it would take
# another checkout's newer build for this one's. So the folder has one owner at a time, and a change of
# owner drops the project's own crates. Dependencies, which are most of the work, stay.

TARGET_OWNER=$CARGO_TARGET_DIR/planlab-checkout

own_crates() { cargo tree --quiet --workspace --depth 0 --prefix none | awk 'NF { print $1 }'; }

drop_own_crates() {
  local packages=() crate profile
  for crate in $(own_crates); do packages+=(--package "$crate"); done
  [ ${#packages[@]} -gt 0 ] || die "cargo cannot read the workspace"
  for profile in dev release site; do
    cargo clean --quiet --profile "$profile" "${packages[@]}"
    cargo clean --quiet --profile "$profile" --target "$WASM" "${packages[@]}"
  done
}

owns_target() { [ "$(cat "$TARGET_OWNER" 2>/dev/null)" = "$(pwd -P)" ]; }

# macOS has no flock; there, checkouts must take turns by themselves.
lock_target() { ! have flock || flock "$@" 9; }

# Makes this checkout the owner until the script ends. Scripts of one checkout may run side by side.
claim_target() {
  mkdir -p "$CARGO_TARGET_DIR"
  exec 9>>"$TARGET_OWNER.lock"
  lock_target --shared
  until owns_target; do
    until lock_target --exclusive --timeout 60 || owns_target; do
      say "waiting for $(cat "$TARGET_OWNER") to finish with $CARGO_TARGET_DIR"
    done
    if ! owns_target; then
      : >"$TARGET_OWNER"
      drop_own_crates
      pwd -P >"$TARGET_OWNER"
    fi
    lock_target --shared
  done
}
