# shellcheck shell=bash
# Python, for the tests alone: DuckDB is the outside engine that the property test asks.

PYTHON_HOME=$PLANLAB_CACHE/python
PYTHON_PACKAGES=tests/requirements.txt

python_works() { cmp -s "$PYTHON_PACKAGES" "$PYTHON_HOME/installed" && "$PYTHON_HOME/bin/python" -c 'import duckdb'; }

# python_environment PYTHON: installs the packages into a new environment of that Python.
python_environment() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null || return
  say "installing $PYTHON_PACKAGES from PyPI into $PYTHON_HOME"
  "$1" -m venv --clear "$PYTHON_HOME" &&
    "$PYTHON_HOME/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$PYTHON_PACKAGES" &&
    cp "$PYTHON_PACKAGES" "$PYTHON_HOME/installed"
}
python_from_system() { python_environment python3; }
python_from_conda() { conda_install conda-python python=3.12 && python_environment "$PLANLAB_CACHE/conda-python/bin/python"; }
python_from_apt() { apt_install python3-venv && python_environment /usr/bin/python3; }

# Leaves the path of a Python that has DuckDB in PLANLAB_DUCKDB_PYTHON.
need_python() {
  obtain "Python 3.10 or later with the packages of $PYTHON_PACKAGES" python_works \
    "Install Python with venv (Debian, Ubuntu: apt-get install python3-venv) or micromamba, and run this again." \
    python_from_system python_from_conda python_from_apt
  export PLANLAB_DUCKDB_PYTHON=$PYTHON_HOME/bin/python
}

BENCH_PACKAGES=tests/bench/requirements.txt

bench_python_works() { cmp -s "$BENCH_PACKAGES" "$PYTHON_HOME/installed-bench"; }
bench_python_from_pip() {
  say "installing $BENCH_PACKAGES from PyPI into $PYTHON_HOME"
  "$PYTHON_HOME/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$BENCH_PACKAGES" &&
    cp "$BENCH_PACKAGES" "$PYTHON_HOME/installed-bench"
}

# Adds what only the benchmarks need to the tests' Python.
need_bench_python() {
  need_python
  obtain "the packages of $BENCH_PACKAGES" bench_python_works "Check that pip reaches PyPI, and run this again." \
    bench_python_from_pip
}
