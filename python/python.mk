# The Python package, and the installs that need no checkout.

PREFIX := $(HOME)/.local
# From 3.12 on, one wheel serves every version.
PYTHONS := 3.10 3.11 3.12

export PYTHONPATH := $(abspath $(BUILD))/python
CXX_FILES += $(wildcard python/src/*)

.PHONY: package install wheel wheel-test help-python lint-python bench-python

help: help-python
help-python:
	@echo 'make install   install the command under PREFIX, which is ~/.local by default'
	@echo 'make wheel     build a wheel for each Python, in dist/'
	@echo 'make package   build the Python package, for PYTHONPATH=build/python'

package: configure
	cmake --build $(BUILD) --target _engine

install: configure
	cmake --build $(BUILD) --target pqflow_bundle
	cmake --install $(BUILD) --component program --prefix "$(abspath $(PREFIX))"

wheel: toolchain
	scripts/wheels.sh $(PYTHONS)

wheel-test: wheel
	pytest tests/packages

lint: lint-python
lint-python: toolchain
	cd python && PYTHONPATH= mypy --config-file ../pyproject.toml --strict --python-version 3.10 pqflow _pqflow_command.py

bench: bench-python
bench-python: build
	scripts/wheels.sh 3.11
	python bench/python_api.py
