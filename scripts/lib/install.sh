# shellcheck shell=bash
# The ways to install a tool. Each fails quietly where it does not apply, and else says what it puts where.

# obtain WHAT PROBE ADVICE ROUTE...: tries each route in turn until the probe passes.
obtain() {
  local what=$1 probe=$2 advice=$3 route
  shift 3
  "$probe" && return
  for route in "$@"; do
    if "$route" >&2 && hash -r && "$probe"; then return; fi
  done
  die "could not get $what. $advice"
}

# at_least HAVE WANT: compares dotted version numbers.
at_least() {
  [ "$(printf '%s\n' "$1" "$2" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$2" ]
}

# expose NAME PROGRAM [VARIABLE=VALUE...]: puts one program on the scripts' PATH, without its neighbours.
expose() {
  local launcher=$PLANLAB_CACHE/bin/$1 program=$2
  shift 2
  [ -x "$program" ] && mkdir -p "$PLANLAB_CACHE/bin" &&
    printf '#!/usr/bin/env bash\nexec env%s "$@"\n' "$(printf ' %q' "$@" "$program")" >"$launcher" &&
    chmod +x "$launcher"
}

# conda_install FOLDER PACKAGE...: makes an environment in the cache.
conda_install() {
  local prefix=$PLANLAB_CACHE/$1 conda
  shift
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    say "installing $* from conda-forge into $prefix"
    rm -rf "$prefix"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" && return
    rm -rf "$prefix"
  done
  return 1
}

# apt_install PACKAGE...: only where that needs no password.
apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  have apt-get || return
  if [ "$(id -u)" != 0 ]; then
    have sudo && sudo -n true 2>/dev/null || return
    apt=(sudo -n "${apt[@]}")
  fi
  say "installing $* on the system with apt-get"
  # One broken source fails the update, though the others were read.
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

# apt_unpack FOLDER PACKAGE...: unpacks packages, and what the system lacks for them, into the cache.
apt_unpack() {
  local prefix=$PLANLAB_CACHE/$1 deb
  shift
  have apt-get && have dpkg-deb || return
  local work=$prefix/apt
  local apt=(apt-get -qq -o Debug::NoLocking=1 -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  say "unpacking the system's packages for $* into $prefix"
  rm -rf "$prefix"
  mkdir -p "$work/lists/partial" "$work/archives/partial" || return
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --download-only --reinstall --no-install-recommends "$@" >/dev/null || return
  for deb in "$work"/archives/*.deb; do
    dpkg-deb --extract "$deb" "$prefix" || return
  done
  rm -rf "$work"
}

# expose_unpacked FOLDER NAME PROGRAM [VARIABLE=VALUE...]: `expose`, for what `apt_unpack` left.
expose_unpacked() {
  local prefix=$PLANLAB_CACHE/$1 name=$2 program=$3 libraries
  shift 3
  libraries=$(find "$prefix" -name 'lib*.so*' -exec dirname {} \; | sort -u | paste -sd: -)
  expose "$name" "$prefix/$program" "LD_LIBRARY_PATH=$libraries" "$@"
}
