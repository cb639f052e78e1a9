# make demo      prune a model under `opsift run --compare`; CHECKPOINT= names a file or a hub model
# make test      the C tests under sanitizers, then the Python tests
# make lint      formatting, warnings and static checks; needs clang-format, clang-tidy and, for the
#                NEON kernels, Arm's libc headers (libc6-dev-arm64-cross). ONLY=REGEX narrows tidy-c.
# make packages  the installed C library and the wheel, as users get them; needs clang and pkg-config
# make test-cuda the tests and the benchmark that need an NVIDIA GPU; see docs/cuda.md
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

# The package with an extra of pyproject.toml. EXTRA=dev makes one installation serve every target.
installed = $(VENV)/installed-$(or $(EXTRA),$(1))

PACKAGE_SOURCES := pyproject.toml CMakeLists.txt $(shell find cmake include src bindings python \
	\( -name _native -o -name '*cache*' -type d \) -prune -o -type f ! -name '*.so' -print)
C_SOURCES := $(shell find include src bindings tests examples bench -name '*.[ch]' -o -name '*.cpp' \
	-o -name '*.cu')
ADAPTER_SOURCES := $(wildcard bindings/torch/*.cpp)

.PHONY: demo test test-c test-python lint lint-python lint-format lint-adapter tidy-c tidy-adapter \
	test-cuda lint-cuda packages package-c package-python environment clean

demo: $(call installed,examples)
	$(RUN) opsift run --compare examples/prune.py $(if $(CHECKPOINT),"$(CHECKPOINT)")

test: test-c test-python

test-c: $(VENV)/created
	$(TOOLS) cmake -B build/sanitized -G Ninja -DCMAKE_BUILD_TYPE=Debug -DOPSIFT_TESTS=ON \
		-DOPSIFT_SANITIZE=address,undefined $(CMAKE_ARGS)
	$(TOOLS) cmake --build build/sanitized --parallel $(JOBS)
	$(TOOLS) ctest --test-dir build/sanitized --output-on-failure --no-tests=error --parallel $(JOBS)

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

lint: lint-python lint-format lint-adapter tidy-c tidy-adapter

lint-python: $(call installed,dev)
	$(RUN) ruff format --check
	$(RUN) ruff check
	$(RUN) mypy

lint-format:
	@clang-format --dry-run --Werror $(C_SOURCES)

tidy-c: $(call installed,dev)
	$(TOOLS) cmake -B build/lint -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE=Debug \
		-DOPSIFT_TESTS=ON -DOPSIFT_EXAMPLES=ON -DOPSIFT_PYTHON=ON -DOPSIFT_WERROR=ON \
		-DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python
	$(VENV)/bin/python tools/tidy.py build/lint $(if $(ONLY),'$(ONLY)')

# CMake never sees the adapter, which users compile against their own PyTorch.
ADAPTER_FLAGS = -std=c++20 -Wall -Wextra -Werror -Iinclude -isystem "$(shell $(VENV)/bin/python -c \
	'from opsift._pytorch import installation; print(installation().headers)')"

# The files are grouped by the number of CPUs on a user's machine, so each must stand alone.
lint-adapter: $(call installed,dev)
	printf '%s\n' $(ADAPTER_SOURCES) | xargs -P $(JOBS) -n 1 $(CXX) $(ADAPTER_FLAGS) -fsyntax-only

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
