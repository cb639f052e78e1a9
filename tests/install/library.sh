#!/usr/bin/env bash
# The C library as its users get it: installed, moved, and found in each documented way. GCC builds
# the installed copy and Clang the one under add_subdirectory, both with warnings as errors.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/moved

fail() {
    echo "$0: $*" >&2
    exit 1
}

build() {
    cmake -G Ninja --log-level=WARNING -DOPSIFT_WERROR=ON --no-warn-unused-cli -B "$@"
    cmake --build "$1"
}

build_consumer() {
    build "$@" -S tests/install/consumer
    ctest --test-dir "$1" --output-on-failure --no-tests=error
}

defined_symbols() {
    nm --defined-only --format=just-symbols "$@" | sort -u
}

CC=gcc build build/gcc -DOPSIFT_EXAMPLES=ON -DCMAKE_INSTALL_LIBDIR=lib
timed=$(build/gcc/opsift_calls topk /tiny | grep -o '^[a-z_]*/[a-z]*')
[[ $timed == *kthvalue/tiny* && $(grep -v /tiny <<< "$timed" | cut -d/ -f1 | uniq) == topk ]] ||
    fail "the benchmark did not pick the cases that have either word"
cmake --install build/gcc --prefix "$scratch/installed"
mv "$scratch/installed" "$prefix"

readelf --dynamic "$prefix/lib/libopsift.so" | grep 'SONAME.*libopsift\.so\.[0-9]' ||
    fail "the soname has no version"
declared=$(gcc -E -P "$prefix/include/opsift.h" | tr '\n;' ' \n' | grep visibility |
    grep -o 'opsift_[a-z0-9_]*(' | tr -d '(' | sort -u)
diff <(echo "$declared") <(defined_symbols --dynamic "$prefix/lib/libopsift.so") ||
    fail "the shared library's exports (>) are not the header's functions (<)"
if defined_symbols --extern-only "$prefix/lib/libopsift.a" | grep -v '^opsift_'; then
    fail "these symbols of the static library could clash with a program's"
fi

read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs opsift)
for compiler in gcc clang; do
    for example in examples/*.c; do
        $compiler -std=c11 -Wall -Wextra -Wpedantic -Werror "$example" "${flags[@]}" \
            -o "$scratch/example"
        LD_LIBRARY_PATH=$prefix/lib "$scratch/example"
    done
done
gcc -static examples/sample.c "${flags[@]}" -o "$scratch/example"
"$scratch/example"

build_consumer "$scratch/consumer" -DCMAKE_PREFIX_PATH="$prefix"

# One instruction set is a third of the build. clang-tidy has Clang read the others' vector layers.
CC=clang CXX=clang++ build_consumer build/clang -DSOURCES="$root" -DOPSIFT_ISAS=portable
cmake --install build/clang --prefix "$scratch/parent"
[[ ! -e $scratch/parent ]] || fail "add_subdirectory added install rules to the parent"
