# shellcheck shell=bash
# The engines in which scripts/elsewhere runs exported scripts.

ENGINES_HOME=$PLANLAB_CACHE/python-elsewhere
ENGINE_PACKAGES=tests/elsewhere/requirements.txt

engine_packages_work() { cmp -s "$ENGINE_PACKAGES" "$ENGINES_HOME/installed"; }
engine_packages_from_pip() {
  say "installing $ENGINE_PACKAGES from PyPI into $ENGINES_HOME"
  "$PYTHON_HOME/bin/python" -m venv --clear "$ENGINES_HOME" &&
    "$ENGINES_HOME/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$ENGINE_PACKAGES" &&
    cp "$ENGINE_PACKAGES" "$ENGINES_HOME/installed"
}

java_works() {
  [ ! -d "$PLANLAB_CACHE/conda-java" ] || export JAVA_HOME=$PLANLAB_CACHE/conda-java/lib/jvm
  [[ $("${JAVA_HOME:+$JAVA_HOME/bin/}java" -version 2>&1) =~ version\ \"(17|21)[.\"] ]]
}
java_from_conda() { conda_install conda-java openjdk=17; }
java_from_apt() { apt_install openjdk-17-jre-headless; }

# The server will not run as root, and the user that it runs as instead cannot enter root's home.
POSTGRES_CACHE=$PLANLAB_CACHE
[ "$(id -u)" != 0 ] || POSTGRES_CACHE=/var/cache/planlab

postgres_works() {
  local folder
  for folder in "$POSTGRES_CACHE/conda-postgresql/bin" /usr/lib/postgresql/*/bin "$(dirname "$(command -v initdb)")"; do
    [ -x "$folder/initdb" ] && [ -x "$folder/psql" ] || continue
    at_least "$("$folder/initdb" --version | awk '{ print $3 }')" 16 || continue
    export PLANLAB_POSTGRES_BIN=$folder
    return
  done
  return 1
}
postgres_from_conda() { PLANLAB_CACHE=$POSTGRES_CACHE conda_install conda-postgresql postgresql=17; }

# Leaves Python with DuckDB and PySpark in ENGINES_HOME, and PostgreSQL's programs in PLANLAB_POSTGRES_BIN.
need_engines() {
  need_python
  obtain "the packages of $ENGINE_PACKAGES" engine_packages_work "Check that pip reaches PyPI, and run this again." \
    engine_packages_from_pip
  obtain "Java 17 or 21" java_works "Install it or micromamba, and run this again." java_from_conda java_from_apt
  obtain "PostgreSQL 16 or later" postgres_works "Install it or micromamba, and run this again." postgres_from_conda
}
