PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip
INSTALLED := $(VENV)/.installed
CPU_TORCH := $(shell grep '^torch==' constraints.txt)+cpu

.PHONY: demo install test lint wheel

demo: $(INSTALLED)
	$(BIN)/greenband train signals scenario=corridor

install: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Build the wheel, and try it from a folder outside the checkout.
wheel: $(INSTALLED)
	rm -rf dist
	$(PIP) wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/python tests/check_wheel.py dist/*.whl

# On Linux, PyPI's torch is a CUDA build of several gigabytes. Without a GPU, take the CPU build: from pip's own
# sources if they have it, else from PyTorch's index.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(PIP) install --no-deps '$(CPU_TORCH)' 2>/dev/null || \
		$(PIP) install --no-deps '$(CPU_TORCH)' --index-url https://download.pytorch.org/whl/cpu; \
	fi
	$(PIP) install --constraint constraints.txt --editable '.[dev]'
	touch $@
