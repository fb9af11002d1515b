PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench animation system

run: .venv/app system
	$(BIN)/python main.py $(STUDY)

test: .venv/dev system
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev system
	$(BIN)/python -m tests.benchmarks $(GROUP)

animation: .venv/dev system
	QT_QPA_PLATFORM=offscreen $(BIN)/python -m tests.animation

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("rrgui needs Python 3.11 or later: try make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(call apt,python3-venv)
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/app

# Qt's system libraries. Without root it only says what to install: Qt may need none of it, on Wayland say.
system: | $(BIN)/pip
	@missing="$$($(BIN)/python -m rrgui.system)"; [ -z "$$missing" ] || $(call apt,$$missing) || true

apt = if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; \
	then apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(1); \
	else echo "System packages are missing. On Debian or Ubuntu, run: sudo apt-get install $(1)"; false; fi
