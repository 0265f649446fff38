# shellcheck shell=bash
# ./dev lint and ./dev format. A check is a function lint_NAME and a word in CHECKS. It runs in a
# subshell with errexit off, so it returns its status itself.

readonly CHECKS=(format shell python javascript warnings tidy)
readonly RUFF_OPTIONS=(--quiet --config .ci/lint/ruff.toml --cache-dir .cache/ruff)

# find_sources ARRAY PATTERN...: fills ARRAY with the project's files of those names, committed or
# not, leaving out generated code and test inputs.
find_sources() {
    local pattern names=(-false)
    for pattern in "${@:2}"; do
        names+=(-o -name "$pattern")
    done
    mapfile -t "$1" < <(find . \( -path ./build -o -path './build-*' -o -path ./tests/fixtures \
        -o -name '.?*' ! -name .ci -o -name node_modules \) -prune \
        -o -type f \( "${names[@]}" \) ! -name '*.pb.[ch]' -printf '%P\n' | sort)
}

lint_format() {
    local files
    find_sources files '*.[ch]'
    clang-format-14 --dry-run --Werror "${files[@]}"
}

lint_shell() {
    local files
    find_sources files '*.sh'
    shellcheck --external-sources dev .ci/run "${files[@]}"
}

lint_python() {
    local files status=0
    find_sources files '*.py'
    ((${#files[@]})) || return 0
    need_ruff
    ruff check "${RUFF_OPTIONS[@]}" "${files[@]}" || status=1
    ruff format --diff "${RUFF_OPTIONS[@]}" "${files[@]}" || status=1
    mypy --strict --config-file .ci/lint/mypy.ini "${files[@]}" || status=1
    return $status
}

lint_javascript() {
    local files status=0
    find_sources files '*.js' '*.[cm]js'
    need_node_modules
    NODE_PATH=$CACHE/node/node_modules eslint --config .ci/lint/eslint.config.cjs \
        --max-warnings 0 "${files[@]}" || status=1
    tsc --project .ci/lint/tsconfig.json || status=1
    return $status
}

lint_warnings() {
    need_cross_build build arm riscv cunit
    build lint all all_boards
}

# cross_arguments COMPILER: prints what lets clang read code as that cross compiler does.
cross_arguments() {
    echo "--extra-arg-before=--target=$("$1" -dumpmachine)"
    echo --extra-arg=-Qunused-arguments
    LC_ALL=C "$1" -E -v -x c /dev/null 2>&1 |
        sed -n '/^#include <\.\.\.>/,/^End of search/s/^ /--extra-arg=-idirafter/p'
}

# tidy_file FILE: lints it with the flags of the first build that compiles it, the host's or a
# board's.
tidy_file() {
    local database compiler arguments=()
    # It needs the Pico SDK, which Debian 12 lacks, and a C++ library of 1.6 GB.
    [[ $1 == boards/pico/* ]] && return
    database=$(grep -slF "\"file\": \"$PWD/$1\"" build-lint/{,boards/*/}compile_commands.json |
        head -n 1)
    if [[ -z $database ]]; then
        echo "$1: no build compiles this file, so it cannot be linted" >&2
        return 1
    fi
    if [[ $database == */boards/* ]]; then
        compiler=$(sed -nE '/"command":/{s/.*"command": "([^ ]*).*/\1/p;q}' "$database")
        mapfile -t arguments < <(cross_arguments "$compiler")
    fi
    quietly clang-tidy-14 --quiet -p "${database%/*}" "${arguments[@]}" "$1"
}

lint_tidy() {
    local files
    # The build writes the boards' compile commands and any generated headers.
    lint_warnings || return
    find_sources files '*.c'
    export -f tidy_file cross_arguments quietly
    # shellcheck disable=SC2016 # The inner shell expands it.
    printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$JOBS" bash -c 'tidy_file "$1"' tidy
}

dev_lint() {
    local check failed=()
    (($#)) || set -- "${CHECKS[@]}"
    for check; do
        is_one_of "$check" "${CHECKS[@]}" || die_of_usage "no check \"$check\" among: ${CHECKS[*]}"
    done
    need_packages format lint
    for check; do
        say "Linting: $check"
        ("lint_$check") || failed+=("$check")
    done
    ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
    say "Lint passed: $*"
}

dev_format() {
    (($# == 0)) || die_of_usage "format takes no arguments"
    local files
    need_packages format
    find_sources files '*.[ch]'
    clang-format-14 -i "${files[@]}"
    find_sources files '*.py'
    if ((${#files[@]})); then
        need_ruff
        ruff format "${RUFF_OPTIONS[@]}" "${files[@]}"
    fi
}
