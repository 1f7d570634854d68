# On Windows this needs a POSIX shell, such as Git Bash.
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := $(VENV)/.installed

NARROW := $(if $(METHODS),'methods=[$(METHODS)]') $(if $(DATASETS),'datasets=[$(DATASETS)]')
SETTINGS := $(if $(filter 1,$(FULL)),full=true) $(ARGS)
# LAUNCHER=joblib or LAUNCHER=slurm makes a job of each data set. The report needs no launcher.
LAUNCH := $(if $(LAUNCHER),hydra/launcher=$(patsubst slurm,submitit_slurm,$(LAUNCHER)))
EARLY := $(if $(LAUNCHER),,early_report=true)
REPORT := $(filter-out hydra%,$(SETTINGS))

.PHONY: help install quickstart test lint reproduce-fdagf reproduce-osaa leaderboard tables benchmark

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z].*## / {printf "%-32s%s\n", $$1, $$2}' Makefile
	@echo 'Options: METHODS=a,b DATASETS=x,y FULL=1 LAUNCHER=joblib|slurm ARGS="key=value ..."'

install: $(INSTALLED) ## Create the virtual environment

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

quickstart: $(INSTALLED) ## Set up, run the bundled data and write a report
	$(BIN)/python -m mvbench experiment=quickstart $(LAUNCH) $(SETTINGS)
	$(BIN)/python -m mvbench.report experiment=quickstart $(REPORT)

test: $(INSTALLED) ## Set up and run the tests
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(INSTALLED) ## Check style and types
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The report is written even if a cell failed; the exit code still shows it.
experiment = $(BIN)/python -m mvbench experiment=$(1) $(NARROW) $(LAUNCH) $(EARLY) $(SETTINGS); \
	status=$$?; \
	[ $$status -le 1 ] && $(BIN)/python -m mvbench.report experiment=$(1) $(NARROW) $(REPORT) && exit $$status

reproduce-fdagf reproduce-osaa: reproduce-%: $(INSTALLED) ## Regenerate a paper's tables and plots
	$(call experiment,$*)

leaderboard: $(INSTALLED) ## Run every method on data of up to 10,000 samples
	$(call experiment,leaderboard)

tables: $(INSTALLED) ## Write the three reference reports from the shipped results, without fitting
	@$(MAKE) --no-print-directory --jobs tables-leaderboard tables-fdagf tables-osaa

tables-%:
	$(BIN)/python -m mvbench.report experiment=$* reference=true $(REPORT)

benchmark: $(INSTALLED) ## Time mvbench against a plain NumPy and scikit-learn script
	$(BIN)/python -m scripts.benchmark $(ARGS)
