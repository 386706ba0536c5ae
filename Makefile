# Needs only make and Python 3.11 or newer.
#   make demo [PORT=8000] [ARGS=--no-local-model]    run the site with sample environments
#   make test [ARGS="-k export"] [JOBS=3]            lint, types, layers, migrations and most tests
#   make test-slow [ARGS="-k editor"] [JOBS=3]       the rest: most browser tests, route walks, crashes, a real model
#   make test-consumers [ARGS="-k harbor"]           load the exports in the real trainers and harnesses
#   make test-training                               take real GRPO steps on the exports; installs PyTorch
#   make lint                                        lint, types, layers and migrations

NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
CANDIDATES := python3 python python3.14 python3.13 python3.12 python3.11
PYTHON ?= $(shell for p in $(CANDIDATES); do $$p -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
# Runs a command against servers and a data folder that are thrown away afterwards.
THROWAWAY := $(BIN)/python -m tests.support.services

# Each process has its own servers, and spends part of its time waiting for them.
JOBS ?= 3
# The tests start Python hundreds of times, and it should compile each module once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-consumers test-training lint install

demo: install
	@exec $(BIN)/taskvet up --demo $(if $(PORT),--port $(PORT)) $(ARGS)

test: lint
	$(BIN)/pytest --numprocesses=$(JOBS) --dist=loadfile -m "not slow" $(ARGS)

test-slow: install
	$(BIN)/pytest --numprocesses=$(JOBS) --dist=loadfile -m slow $(ARGS)

# Each consumer is installed once, into the user's cache folder.
test-consumers: install
	$(BIN)/pytest tests/consumers $(ARGS)

test-training: install
	$(BIN)/pytest tests/consumers/grpo.py $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(THROWAWAY) $(BIN)/mypy
	$(BIN)/lint-imports
	$(THROWAWAY) $(BIN)/python manage.py makemigrations --check --dry-run

# The stamp goes by content, as a checkout changes file times. It names the folder, as a .venv cannot move.
STAMP := { pwd -P; cat requirements.txt; }
MOVED := test -f .venv/installed && test "$$(head -n 1 .venv/installed)" != "$$(pwd -P)"

install:
	@if $(MOVED) || ! $(BIN)/python -c '$(NEW_ENOUGH)' 2>/dev/null; then \
		"$(PYTHON)" -c '$(NEW_ENOUGH)' 2>/dev/null || { \
			echo "Taskvet needs Python 3.11 or newer, but $(PYTHON) is $$("$(PYTHON)" -V 2>&1 | grep '^Python' || echo missing)."; \
			echo "Install one, and name it if it is not on PATH: make $(MAKECMDGOALS) PYTHON=/path/to/python3"; \
			exit 1; } >&2; \
		"$(PYTHON)" -m venv --clear --without-pip .venv; \
	fi
	@if ! $(STAMP) | cmp -s - .venv/installed; then \
		echo "Installing the requirements into .venv. This takes a minute or two."; \
		pwd -P > .venv/installed; \
		$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip --default-pip >/dev/null || { \
			echo "This Python has no pip. On Debian and Ubuntu, install the package python3-venv."; \
			exit 1; } >&2; \
		$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt || { \
			echo "Could not install the requirements. Check the network connection and run make again."; \
			exit 1; } >&2; \
		$(STAMP) > .venv/installed; \
	fi
