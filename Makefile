# make demo   prune a model under `opsift run --compare`; CHECKPOINT= names a file or a hub model
# make test   the C tests under sanitizers, then the Python tests
# make lint   formatting, warnings and static checks; needs clang-format and clang-tidy
#
# Each first sets up .venv, with the PyTorch that PYTHON has or else one from pip.

PYTHON ?= python3
VENV := .venv
TOOLS := PATH="$$PATH:$(CURDIR)/$(VENV)/bin"
RUN := $(VENV)/bin/python -m

PACKAGE_SOURCES := pyproject.toml CMakeLists.txt \
	$(shell find cmake include src bindings python -name _native -prune -o -type f ! -name '*.pyc' -print)
C_SOURCES := $(shell find include src bindings tests examples -name '*.[ch]' -o -name '*.cpp')
ADAPTER_SOURCES := $(wildcard bindings/torch/*.cpp)
JOBS := $(shell nproc)

.PHONY: demo test test-c test-python lint lint-python lint-c lint-adapter clean

demo: $(VENV)/installed-examples
	$(RUN) opsift run --compare examples/prune.py $(if $(CHECKPOINT),"$(CHECKPOINT)")

test: test-c test-python

test-c: $(VENV)/created
	$(TOOLS) cmake -B build/sanitized -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo -DOPSIFT_TESTS=ON \
		-DOPSIFT_SANITIZE=address,undefined
	$(TOOLS) cmake --build build/sanitized
	cd build/sanitized && $(TOOLS) ctest --output-on-failure --no-tests=error --parallel $(JOBS)

test-python: $(VENV)/installed-test
	$(RUN) opsift build
	$(RUN) pytest tests/python

lint: lint-python lint-c lint-adapter

lint-python: $(VENV)/installed-dev
	$(RUN) ruff format --check
	$(RUN) ruff check
	$(RUN) mypy

lint-c: $(VENV)/installed-dev
	clang-format --dry-run --Werror $(C_SOURCES)
	$(TOOLS) cmake -B build/lint -G Ninja -DOPSIFT_TESTS=ON -DOPSIFT_WERROR=ON \
		-DOPSIFT_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python" \
		-DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	$(TOOLS) cmake --build build/lint
	run-clang-tidy -quiet -p build/lint

# CMake never sees the adapter, which users compile against their own PyTorch.
ADAPTER_FLAGS = -std=c++20 -Wall -Wextra -Werror -Iinclude -isystem "$(shell $(VENV)/bin/python -c \
	'from opsift._pytorch import installation; print(installation().headers)')"

lint-adapter: $(VENV)/installed-dev
	printf '%s\n' $(ADAPTER_SOURCES) | xargs -P $(JOBS) -n 1 $(CXX) $(ADAPTER_FLAGS) -fsyntax-only
	printf '%s\n' $(ADAPTER_SOURCES) | xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- $(ADAPTER_FLAGS)

clean:
	rm -rf build $(VENV)

FIND_PYTORCH := import importlib.util, pathlib; torch = importlib.util.find_spec("torch"); \
	print(pathlib.Path(torch.origin).parents[1] if torch else "")

# A .pth file lends PYTHON's PyTorch to the environment. --system-site-packages would miss one that
# is itself in a virtual environment.
$(VENV)/created:
	rm -rf $(VENV)
	packages=$$($(PYTHON) -c '$(FIND_PYTORCH)') && $(PYTHON) -m venv $(VENV) && \
	cd $(VENV)/lib/python*/site-packages && echo "$$packages" > lent-pytorch.pth
	command -v cmake || $(RUN) pip install --ignore-installed cmake
	command -v ninja || $(RUN) pip install --ignore-installed ninja
	touch $@

$(VENV)/installed-%: $(VENV)/created $(PACKAGE_SOURCES)
	SKBUILD_BUILD_DIR=build/wheel $(RUN) pip install '.[$*]'
	touch $@
