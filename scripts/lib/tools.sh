# shellcheck shell=bash
# The tools. Each `need_` function returns once its tool works, or ends the script with how to get it.

# conda-forge's compiler and its wasm32 library must be of one version.
CONDA_RUST=1.96.0
OLDEST_RUST=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
OLDEST_NODE=$(sed -n 's/^ *"node": ">=\(.*\)"$/\1/p' package.json)

rust_is_recent() {
  have cargo && at_least "$(rustc --version 2>/dev/null | cut -d' ' -f2)" "$OLDEST_RUST"
}
rust_works() {
  rust_is_recent && compgen -G "$(rustc --print target-libdir --target "$WASM")/libstd-*.rlib" >/dev/null
}
rust_from_conda() { conda_install conda "rust=$CONDA_RUST" "rust-std-$WASM=$CONDA_RUST"; }
rust_from_rustup() {
  have rustup || return
  if ! rust_is_recent; then
    say "installing the stable Rust toolchain with rustup; your default toolchain stays as it is"
    rustup toolchain install stable --no-self-update || return
    export RUSTUP_TOOLCHAIN=stable
  fi
  say "installing Rust's $WASM target with rustup"
  rustup target add "$WASM"
}

c_compiler_works() { have "${CC:-cc}"; }
c_compiler_from_conda_rust() {
  local compilers=("$PLANLAB_CACHE"/conda/bin/*-conda-*-cc)
  expose cc "${compilers[0]}" && { have ar || expose ar "${compilers[0]%cc}ar"; }
}
c_compiler_from_apt() { apt_install build-essential; }

need_rust() {
  obtain "Rust $OLDEST_RUST or later with the $WASM target" rust_works \
    "Install rustup (https://rustup.rs) or micromamba, and run this again." \
    rust_from_conda rust_from_rustup
  obtain "a C compiler" c_compiler_works \
    "Install gcc (Debian, Ubuntu: build-essential; macOS: xcode-select --install)." \
    c_compiler_from_conda_rust c_compiler_from_apt
}

rust_linters_work() { cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1; }
rust_linters_from_rustup() {
  have rustup && say "installing clippy and rustfmt with rustup" && rustup component add clippy rustfmt
}
need_rust_linters() {
  obtain "clippy and rustfmt" rust_linters_work "Install them the way that you installed Rust." \
    rust_from_conda rust_linters_from_rustup
}

bindgen_works() { [ "$(wasm-bindgen --version 2>/dev/null | cut -d' ' -f2)" = "$BINDGEN_VERSION" ]; }
bindgen_from_cargo() {
  say "installing wasm-bindgen $BINDGEN_VERSION with cargo into $BINDGEN_HOME (a few minutes, once)"
  env -u CARGO_TARGET_DIR CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback \
    cargo install --quiet --force wasm-bindgen-cli --version "$BINDGEN_VERSION" --bin wasm-bindgen --root "$BINDGEN_HOME"
}
need_bindgen() {
  obtain "wasm-bindgen $BINDGEN_VERSION" bindgen_works \
    "Put that very version on PATH: cargo install wasm-bindgen-cli --version $BINDGEN_VERSION" \
    bindgen_from_cargo
}

split_works() { "$WASM_SPLIT" --help >/dev/null 2>&1; }
split_from_cargo() {
  say "installing wasm-split $SPLIT_VERSION with cargo into ${WASM_SPLIT%/bin/*} (a few minutes, once)"
  env -u CARGO_TARGET_DIR CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback \
    cargo install --quiet --force wasm_split_cli_support --version "$SPLIT_VERSION" --features build-binary \
    --root "${WASM_SPLIT%/bin/*}"
}
need_split() {
  obtain "wasm-split $SPLIT_VERSION" split_works "Check that cargo reaches its registry, and run this again." split_from_cargo
}

wasm_opt_works() { grep -q reorder-functions-by-name <(wasm-opt --help 2>/dev/null); }
wasm_opt_from_conda() { conda_install conda-binaryen binaryen && expose wasm-opt "$PLANLAB_CACHE/conda-binaryen/bin/wasm-opt"; }
wasm_opt_from_apt() { apt_install binaryen; }
need_wasm_opt() {
  obtain "Binaryen's wasm-opt" wasm_opt_works \
    "Install it (Debian, Ubuntu: apt-get install binaryen; macOS: brew install binaryen) or micromamba." \
    wasm_opt_from_conda wasm_opt_from_apt
}

clang_works() {
  llvm-ar --version >/dev/null 2>&1 &&
    echo '#include <stddef.h>' | clang --target="$WASM" -x c -c -o /dev/null - 2>/dev/null
}
expose_llvm() { [ -x "$1/clang" ] && expose llvm-ar "$1/llvm-ar" && expose clang "$1/clang"; }
# Debian and Homebrew keep LLVM off PATH.
clang_from_llvm_folder() {
  local folder
  for folder in /usr/lib/llvm-*/bin /opt/homebrew/opt/llvm/bin /usr/local/opt/llvm/bin; do
    expose_llvm "$folder" && return
  done
  return 1
}
clang_from_conda() { conda_install conda-clang clang llvm-tools && expose_llvm "$PLANLAB_CACHE/conda-clang/bin"; }
clang_from_apt() { apt_install clang llvm && expose_llvm /usr/bin; }
clang_unpacked() {
  apt_unpack apt-clang clang llvm &&
    expose_unpacked apt-clang clang usr/bin/clang && expose_unpacked apt-clang llvm-ar usr/bin/llvm-ar
}
need_clang() {
  obtain "clang and llvm-ar for $WASM, which compile zstd" clang_works \
    "Install them (Debian, Ubuntu: apt-get install clang llvm; macOS: brew install llvm)." \
    clang_from_llvm_folder clang_from_conda clang_from_apt clang_unpacked
  # CC may name a compiler that cannot target WebAssembly.
  export CC_wasm32_unknown_unknown=clang
}

node_works() { have npm && at_least "$(node --version 2>/dev/null | tr -d v)" "$OLDEST_NODE"; }
node_from_conda() {
  local bin=$PLANLAB_CACHE/conda-node/bin
  conda_install conda-node 'nodejs>=22' && expose node "$bin/node" && expose npm "$bin/npm"
}
node_from_apt() { ! have node && apt_install nodejs npm; }

# need_npm_packages FOLDER: makes FOLDER/node_modules match the lock file.
need_npm_packages() {
  local lock=$1/package-lock.json installed=$1/node_modules/.installed-lock
  obtain "Node.js $OLDEST_NODE or later with npm" node_works \
    "Install it (https://nodejs.org) or micromamba, and run this again." \
    node_from_conda node_from_apt
  cmp -s "$lock" "$installed" && return
  say "installing npm packages into $(cd "$1" && pwd)/node_modules"
  (cd "$1" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-update-notifier >&2) ||
    die "could not get the npm packages. Check that npm reaches its registry, and run this again."
  cp "$lock" "$installed"
}

# expose_unpacked_browser FOLDER NAME PROGRAM: adds the unpacked fonts, without which a browser lays out no text.
expose_unpacked_browser() {
  local fonts=$PLANLAB_CACHE/$1/fonts.conf
  printf '<fontconfig><dir prefix="relative">usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>\n' \
    >"$fonts"
  expose_unpacked "$@" "FONTCONFIG_FILE=$fonts"
}

# browser_works VARIABLE NAME...: leaves in the variable the path of the browser that it names, or of the first that runs.
browser_works() {
  local variable=$1 name
  shift
  for name in "${!variable:-}" "$@"; do
    if have "$name" && "$name" --version >/dev/null 2>&1; then
      export "$variable=$(command -v "$name")"
      return
    fi
    [ -z "${!variable:-}" ] || die "$variable names ${!variable}, which does not run."
  done
  return 1
}

chromium_works() {
  browser_works CHROMIUM chromium chromium-browser google-chrome google-chrome-stable \
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'
}
# Ubuntu's package of this name only leads to a snap.
apt_has_chromium() { ! grep -qsi ubuntu /etc/os-release; }
chromium_from_apt() { apt_has_chromium && apt_install chromium; }
chromium_unpacked() {
  apt_has_chromium && apt_unpack apt-chromium chromium fonts-dejavu-core &&
    expose_unpacked_browser apt-chromium chromium usr/lib/chromium/chromium
}
chromium_from_playwright() {
  local -x PLAYWRIGHT_BROWSERS_PATH=$PLANLAB_CACHE/playwright
  say "installing Playwright's build of Chromium into $PLAYWRIGHT_BROWSERS_PATH"
  playwright install --no-shell chromium &&
    expose chromium "$(node -p 'require("@playwright/test").chromium.executablePath()')"
}
need_chromium() {
  need_npm_packages .
  obtain Chromium chromium_works \
    "Install Chromium or Chrome (Debian: apt-get install chromium), and put it on PATH or name it in CHROMIUM." \
    chromium_from_apt chromium_unpacked chromium_from_playwright
}

firefox_works() { browser_works FIREFOX firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox; }
firefox_from_apt() { apt_install firefox-esr; }
firefox_unpacked() {
  apt_unpack apt-firefox firefox-esr fonts-dejavu-core &&
    expose_unpacked_browser apt-firefox firefox-esr usr/lib/firefox-esr/firefox-esr
}
need_firefox() {
  obtain Firefox firefox_works \
    "Install Firefox (Debian: apt-get install firefox-esr), and put it on PATH or name it in FIREFOX." \
    firefox_from_apt firefox_unpacked
}

shellcheck_works() { shellcheck --version >/dev/null 2>&1; }
shellcheck_from_conda() {
  conda_install conda-shellcheck shellcheck && expose shellcheck "$PLANLAB_CACHE/conda-shellcheck/bin/shellcheck"
}
shellcheck_from_apt() { apt_install shellcheck; }
shellcheck_unpacked() {
  apt_unpack apt-shellcheck shellcheck && expose_unpacked apt-shellcheck shellcheck usr/bin/shellcheck
}
need_shellcheck() {
  obtain ShellCheck shellcheck_works "Install it (apt-get install shellcheck, brew install shellcheck)." \
    shellcheck_from_conda shellcheck_from_apt shellcheck_unpacked
}

# The quick ones come first, so that a tool that cannot be had is named before anything compiles.
need_site_tools() {
  need_rust
  need_npm_packages .
  need_clang
  need_bindgen
  need_split
  need_wasm_opt
}
