# Needs only Python, make and git. The first target that you run fills .venv from requirements.lock.
# PYTHON=/path/to/python picks the interpreter; ARGS="-k recall" goes to pytest.

BIN := .venv/bin
VENV := .venv/.installed
PYTHON ?= python3 python3.13 python3.12 python3.11
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)

# The stack is many processes, and each would compile the libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help dev demo token test lint test-compose test-faults test-upgrade test-install lock

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

dev: $(VENV) ## Run the whole stack without Docker, until Ctrl-C
	@exec $(BIN)/ai-workspace serve

demo: $(VENV) ## Show the main job on a throwaway stack
	@exec $(BIN)/ai-workspace demo

token: ## Print the owner token of whichever stack is running
	@$(BIN)/ai-workspace token 2>/dev/null \
	|| $(COMPOSE) exec -T gateway ai-workspace token 2>/dev/null \
	|| { echo 'Found no running stack. Start one with "docker compose up -d" or "make dev".' \
	          'If Docker needs sudo here, run "sudo make token".' >&2; exit 1; }

test: $(VENV) ## Run the tests against real servers, without Docker
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: $(VENV) ## Check style, types and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-compose: $(VENV) ## Build the images and test the compose stack
	COMPOSE="$(COMPOSE)" $(BIN)/pytest -m compose tests/compose $(ARGS)

test-faults: $(VENV) ## Put the compose stack through every fault, under load, for an hour; FAULTS=embedder picks a few
	TEST_FAULTS=full COMPOSE="$(COMPOSE)" $(BIN)/pytest -s -m compose tests/compose/test_faults.py $(ARGS)

test-upgrade: $(VENV) ## Upgrade a compose stack of 0.1.0 by the manual's steps; it needs the Git history
	COMPOSE="$(COMPOSE)" $(BIN)/pytest -m compose tests/upgrades $(ARGS)

test-install: $(VENV) ## Test the wheel and a git install outside the checkout
	$(BIN)/pytest -m install tests/install $(ARGS)

lock: $(BIN)/uv ## Update requirements.lock from pyproject.toml; ARGS=--upgrade moves every pin
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.lock $(ARGS)

$(VENV): requirements.lock pyproject.toml | $(BIN)/uv
	@echo "Installing the libraries into .venv" >&2
	@$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements.lock -e .
	@touch $@

$(BIN)/uv:
	@for python in $(PYTHON); do \
		if $$python -c 'import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null; then \
			exec $$python -m venv .venv; \
		fi; \
	done; \
	echo 'Install Python 3.11, 3.12 or 3.13 with its venv module (python3-venv on Debian and Ubuntu),' \
	     'or name one: make PYTHON=/path/to/python. Tried: $(PYTHON).' >&2; exit 1
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock uv
