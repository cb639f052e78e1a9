# make demo      prune a model under `opsift run --compare`; CHECKPOINT= names a file or a hub model
# make test      the C tests under sanitizers, then the Python tests; TEST_ISAS=portable is quicker
# make lint      formatting, warnings and static checks; needs clang-format, clang-tidy and, for the
#                NEON kernels, Arm's libc headers (libc6-dev-arm64-cross). ONLY=REGEX narrows tidy-c.
# make packages  the installed C library and the wheel, as users get them; needs clang and pkg-config
# make test-cuda the tests and the benchmark that need an NVIDIA GPU; see docs/cuda.md
#
# make test-processors  release builds: here, on an emulated x86 with no AVX, and on emulated Arm;
#                       needs an x86 host, qemu-user and gcc-aarch64-linux-gnu
# make test-threads     the C tests under ThreadSanitizer
# make test-oldest      the tests that depend on the release, on PyTorch 2.10; needs micromamba
# make fuzz             a short run with a fixed seed; needs clang and libclang-rt-dev. For a search:
#                       make fuzz FUZZ_ISAS='portable;avx2' FUZZ_ARGS=-max_total_time=1800
# make test-slow        the long checks, one of which needs 19 GiB of memory
# make coverage         the lines of src/ that the C tests run
#
# Each first sets up .venv, with the PyTorch that PYTHON has or else one from pip. CMAKE_ARGS
# reaches the builds of the tests and of the package.

PYTHON ?= python3
VENV := .venv
TOOLS := PATH="$$PATH:$(CURDIR)/$(VENV)/bin"
RUN := $(VENV)/bin/python -m
JOBS := $(shell nproc)

# Every release build is in build/NAME of its sources, so with relative paths they share objects.
export CMAKE_C_COMPILER_LAUNCHER ?= $(shell command -v ccache)
export CCACHE_BASEDIR := $(CURDIR)
export SKBUILD_BUILD_DIR := build/wheel
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# Many tests start a process that imports PyTorch, which takes twice as long without bytecode.
unexport PYTHONDONTWRITEBYTECODE

# The package with an extra of pyproject.toml. EXTRA=dev makes one installation serve all of CI.
installed = $(VENV)/installed-$(or $(EXTRA),$(1))

PACKAGE_SOURCES := pyproject.toml CMakeLists.txt $(shell find cmake include src bindings python \
	\( -name _native -o -name '*cache*' -type d \) -prune -o -type f ! -name '*.so' -print)
C_SOURCES := $(shell find include src bindings tests examples bench -name '*.[ch]' -o -name '*.cpp' \
	-o -name '*.cu')
ADAPTER_SOURCES := $(wildcard bindings/torch/*.cpp bindings/torch/*/*.cpp)

.PHONY: demo test test-c test-python lint lint-python lint-format lint-adapter tidy-c tidy-adapter \
	test-cuda lint-cuda packages package-c package-python environment clean test-processors \
	test-release test-old-x86 test-arm test-threads test-oldest fuzz test-slow coverage \
	release-tests lint-layers

# Builds the C tests in build/$(1) with the options $(2), or only the target $(3), and runs them.
build_tests = $(TOOLS) cmake -B build/$(1) -G Ninja -DOPSIFT_TESTS=ON $(2) $(CMAKE_ARGS) && \
	$(TOOLS) cmake --build build/$(1) --parallel $(JOBS) --target $(or $(3),all)
run_tests = $(TOOLS) ctest --test-dir build/$(1) --output-on-failure --no-tests=error \
	--parallel $(JOBS)
SANITIZED := -DCMAKE_BUILD_TYPE=Debug -DOPSIFT_SANITIZE=address,undefined

demo: $(call installed,examples)
	$(RUN) opsift run --compare examples/prune.py $(if $(CHECKPOINT),"$(CHECKPOINT)")

test: test-c test-python

test-c: $(VENV)/created
	$(call build_tests,sanitized,$(SANITIZED) $(if $(TEST_ISAS),'-DOPSIFT_ISAS=$(TEST_ISAS)'))
	$(call run_tests,sanitized)

test-python: $(call installed,test)
	$(RUN) opsift build
	$(RUN) pytest tests/python

# The sanitizer sees each tensor's bounds only without the caching allocator, which graphs need.
SANITIZED_GPU_TESTS := $(RUN) pytest tests/cuda -k 'stable_sort or those_of_the_cpu'

test-cuda:
	@nvidia-smi --list-gpus || { echo 'make test-cuda needs an NVIDIA GPU, and found none.'; exit 1; }
	$(MAKE) $(call installed,dev)
	$(RUN) pytest tests/cuda
	for tool in memcheck racecheck; do OPSIFT_GPU_EXAMPLES=5 PYTORCH_NO_CUDA_MEMORY_CACHING=1 \
		compute-sanitizer --tool $$tool --error-exitcode 1 --kernel-name kns=opsift_kernel \
		$(SANITIZED_GPU_TESTS) || exit 1; done
	$(RUN) opsift bench --device cuda

# ptxas warns of every spill. Asking for the kernels by name fails if nvcc was not found.
lint-cuda: $(VENV)/created
	$(TOOLS) cmake -B build/cuda -G Ninja -DOPSIFT_WERROR=ON
	$(TOOLS) cmake --build build/cuda --target move.fatbin order_64.fatbin order_128.fatbin

test-processors: test-release test-old-x86 test-arm

release-tests: $(VENV)/created
	$(call build_tests,release,,opsift_tests)

test-release: release-tests
	$(call run_tests,release) --exclude-regex cuda

# Runs the test program $(1) on each suite that it lists, but for those that rule out qemu.
emulate = suites=$$($(1) --list) && echo "$$suites" | \
	awk '!/ (ignores_isa|slow|not_under_qemu)/ { print $$1 }' | \
	OPSIFT_TEST_SHARE=11 xargs -P $(JOBS) -n 1 $(1)

# The build has the AVX kernels too, and must find for itself that it cannot use them.
test-old-x86: release-tests
	$(call emulate,qemu-x86_64 -cpu core2duo build/release/tests/c/opsift_tests)

test-arm: $(VENV)/created
	$(call build_tests,arm,--toolchain cmake/aarch64.cmake,opsift_tests)
	$(call emulate,qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm/tests/c/opsift_tests)

test-threads: $(VENV)/created
	$(call build_tests,threads,-DCMAKE_BUILD_TYPE=Debug -DOPSIFT_SANITIZE=thread \
		-DOPSIFT_ISAS=portable)
	OPSIFT_TEST_SHARE=11 $(call run_tests,threads) --label-exclude not_under_tsan

# conda-forge's build has no CUDA, so it is small, and some tests need such a one.
OLDEST := $(CURDIR)/build/oldest-pytorch
RELEASE_TESTS := $(addprefix tests/python/,shell/test_cuda.py operators/test_compare.py \
	operators/test_fallbacks.py operators/test_outputs.py operators/order/test_quantile.py \
	operators/test_overlap.py operators/test_warnings.py)

test-oldest: $(OLDEST)/created
	SKBUILD_BUILD_DIR=build/oldest $(OLDEST)/bin/python -m pip install --no-compile . \
		-C cmake.define.OPSIFT_CUDA=OFF -C cmake.define.OPSIFT_ISAS=portable
	$(OLDEST)/bin/python -m opsift build
	$(OLDEST)/bin/python -m pytest $(RELEASE_TESTS)

$(OLDEST)/created:
	micromamba create --yes --quiet --prefix $(OLDEST) --override-channels --channel conda-forge \
		python=3.11 pytorch-cpu=2.10 hypothesis numpy pip pytest
	touch $@

FUZZ_ISAS := portable
FUZZ_ARGS := -seed=1 -runs=5000
FUZZED := $(SANITIZED),fuzzer-no-link -DCMAKE_C_COMPILER=clang '-DOPSIFT_ISAS=$(FUZZ_ISAS)'

fuzz: $(VENV)/created
	$(call build_tests,fuzz,$(FUZZED),opsift_fuzz)
	build/fuzz/tests/c/opsift_fuzz -len_control=0 -max_len=256 -artifact_prefix=build/fuzz/ \
		-verbosity=0 -print_funcs=0 -print_final_stats=1 $(FUZZ_ARGS)

test-slow: release-tests $(VENV)/installed-slow
	$(call run_tests,release) --build-config slow --label-regex slow --verbose
	$(RUN) opsift build
	$(RUN) pytest tests/python -m slow

coverage: $(VENV)/created
	$(call build_tests,coverage,-DOPSIFT_COVERAGE=ON)
	find build/coverage -name '*.gcda' -delete
	$(call run_tests,coverage)
	$(VENV)/bin/python tools/coverage.py build/coverage

lint: lint-python lint-format lint-layers lint-adapter tidy-c tidy-adapter

lint-python: $(call installed,dev)
	$(RUN) ruff format --check
	$(RUN) ruff check
	$(RUN) mypy

lint-format:
	@clang-format --dry-run --Werror $(C_SOURCES)

lint-layers:
	@$(PYTHON) tools/layers.py

tidy-c: $(call installed,dev)
	$(TOOLS) cmake -B build/lint -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE=Debug \
		-DOPSIFT_TESTS=ON -DOPSIFT_EXAMPLES=ON -DOPSIFT_PYTHON=ON -DOPSIFT_WERROR=ON \
		-DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python
	$(VENV)/bin/python tools/tidy.py build/lint $(if $(ONLY),'$(ONLY)')

# CMake never sees the adapter, which users compile against their own PyTorch.
ADAPTER_FLAGS = -std=c++20 -Wall -Wextra -Werror -Iinclude -iquote bindings/torch \
	-isystem "$(shell $(VENV)/bin/python -c \
	'from opsift._pytorch import installation; print(installation().headers)')"

# The files are grouped by the number of CPUs on a user's machine, so each must stand alone.
# PyTorch's headers in base/overload.h take most of the time, so they are read just once.
lint-adapter: $(call installed,dev)
	mkdir -p build
	grep -E '^#include <(ATen|torch)/' bindings/torch/base/overload.h > build/pytorch.h
	$(CXX) $(ADAPTER_FLAGS) -x c++-header build/pytorch.h
	printf '%s\n' $(ADAPTER_SOURCES) | \
		xargs -P $(JOBS) -n 1 $(CXX) $(ADAPTER_FLAGS) -include build/pytorch.h -fsyntax-only

# One unit reads PyTorch's headers once. Its name has Clang's analyser enter the included files.
tidy-adapter: $(call installed,dev)
	mkdir -p build
	printf '#include "../%s" // NOLINT\n' $(ADAPTER_SOURCES) > build/UnifiedSource.cpp
	clang-tidy --quiet build/UnifiedSource.cpp -- $(ADAPTER_FLAGS)

packages: package-c package-python

package-c: $(VENV)/created
	$(TOOLS) tests/install/library.sh

# `build` makes the wheel from the sdist, which checks both.
package-python: $(call installed,dev)
	rm -rf build/dist && mkdir -p build/dist
	TMPDIR="$(CURDIR)/build/dist" $(RUN) build --outdir build/dist
	tests/install/package.sh $(VENV)/bin/python build/dist/*.whl

environment: $(call installed,dev)

clean:
	rm -rf build $(VENV)

$(VENV)/created:
	rm -rf $(VENV)
	$(PYTHON) -m venv $(VENV)
	$(PYTHON) tools/find_pytorch.py > "$$(echo $(VENV)/lib/python*/site-packages)/lent-pytorch.pth"
	command -v cmake || $(RUN) pip install --ignore-installed cmake
	command -v ninja || $(RUN) pip install --ignore-installed ninja
	touch $@

$(VENV)/installed-%: $(VENV)/created $(PACKAGE_SOURCES)
	$(RUN) pip install --no-compile '.[$*]'
	touch $@
