# Every target first installs the pinned toolchain into .toolchain, unless it is up to date.

SHELL := bash
TOOLCHAIN := $(CURDIR)/.toolchain
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pqflow
CONFORMANCE := ../shared/conformance

# `make sanitize` and `make fuzz` set these two.
BUILD := build
SANITIZE :=
ASAN := BUILD=build-asan SANITIZE=address,undefined,fuzzer-no-link
COMPILER = $(if $(SANITIZE),--toolchain "$(CURDIR)/cmake/Clang.cmake",-DCMAKE_CXX_COMPILER="$(TOOLCHAIN)/bin/g++")
FUZZ_SECONDS := 600

export PATH := $(TOOLCHAIN)/bin:$(PATH)
# The program that the end-to-end tests run.
export PQFLOW := $(abspath $(BUILD))/bin/pqflow
# The AWS SDK, which Arrow links, would otherwise ask the network for credentials.
export AWS_EC2_METADATA_DISABLED := true

# Relative paths, and a compiler known by its version, let all checkouts share one cache.
export CCACHE_DIR ?= $(CACHE)/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_COMPILERCHECK := %compiler% --version
export CCACHE_DEPEND := true
export CCACHE_SLOPPINESS := locale,pch_defines,time_macros

CXX_FILES = $(shell find src tests -name '*.cc' -o -name '*.h')
PYTHON_FOLDERS = $(sort $(dir $(wildcard bench/*.py examples/*.py examples/*/*.py scripts/*.py)))

.PHONY: help toolchain servers configure build demo test suites conformance sanitize fuzz bench lint format docs
.NOTPARALLEL:

help:
	@echo 'make demo      build, and run the example dataflow'
	@echo 'make build     build build/bin/pqflow'
	@echo 'make test      build, and run the tests'
	@echo 'make sanitize  run the tests under ASan with UBSan, then under TSan'
	@echo 'make fuzz      run each parser under libFuzzer for 10 minutes'
	@echo 'make bench     time pqflow beside Polars and DuckDB, and check how its functions scale'
	@echo 'make lint      check the formatting, and run clang-tidy, ruff, mypy, tsc and eslint'
	@echo 'make format    format the C++, the Python and the TypeScript'
	@echo 'make docs      write the function reference to docs/reference'

toolchain:
	@scripts/toolchain.sh

configure: toolchain
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$(TOOLCHAIN)" \
	  $(COMPILER) -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DPQFLOW_SANITIZE=$(SANITIZE)

build: configure
	cmake --build $(BUILD) --target pqflow

demo: build
	examples/demo.sh

test: suites conformance

servers:
	@scripts/toolchain.sh tests/environment.yml .servers

suites: configure servers
	cmake --build $(BUILD)
	$(BUILD)/bin/pqtest tests
	$(BUILD)/bin/unit_tests --gtest_brief=1
	pytest tests/e2e --numprocesses logical --maxprocesses 4 --dist worksteal

conformance: build
ifeq ($(wildcard $(CONFORMANCE)/run.py),)
	@echo 'Skipping the conformance cases: there is no $(CONFORMANCE).'
else
	python $(CONFORMANCE)/run.py --engine "$(PQFLOW)" --min-pass 99 --show-failures 20 $(CONFORMANCE)/*.jsonl
endif

# A finding must not pass for the exit status 1 that many tests expect.
sanitize:
	ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66:print_stacktrace=1 $(MAKE) suites $(ASAN)
	TSAN_OPTIONS="halt_on_error=1:atexit_sleep_ms=0:suppressions=$(CURDIR)/tests/tsan.supp" $(MAKE) suites BUILD=build-tsan SANITIZE=thread

fuzz:
	$(MAKE) configure $(ASAN)
	cmake --build build-asan --target pqfuzz
	python tests/fuzz/run.py --build build-asan --seconds $(FUZZ_SECONDS)

bench: build
	python bench/headline.py
	python bench/switches.py
	python bench/fast_copy.py
	python bench/wide.py
	python bench/idioms.py
	python bench/interpreter.py
	python bench/scaling.py
	python bench/growth.py
	python bench/sharepoint.py

lint: configure
	@echo clang-format --dry-run -Werror; clang-format --dry-run -Werror $(CXX_FILES)
	ruff check
	ruff format --check
	for folder in $(PYTHON_FOLDERS); do mypy --strict $$folder*.py || exit; done
	python scripts/tidy.py --build $(BUILD) --cache "$(CACHE)/clang-tidy"

format: toolchain
	@echo clang-format -i; clang-format -i $(CXX_FILES)
	ruff check --select I --fix
	ruff format

docs: configure
	cmake --build $(BUILD) --target pqflow_reference
	$(BUILD)/bin/pqflow_reference docs/reference

# Each adds its own targets, and prerequisites to those above.
include $(wildcard python/*.mk web/*.mk)
