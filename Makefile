# Needs only Python 3.11 to 3.14, make and git. All that it installs stays in .tools/ and .venv/.
.DEFAULT_GOAL := extract
.PHONY: extract leases review schedule doctor test lint accuracy bench constraints
.DELETE_ON_ERROR:

PYTHON ?= python3
DIR = data/samples
AT = 02:00
# Only the command line sets these: some shells export HOST, and what is not given is left to rowmill.toml.
SCHEMA =
OUT =
MODEL =
HOST =
ARGS =
CORPUS =

# Every path below is relative, so the checkout may lie in a folder with spaces in its name.
UV = .tools/bin/uv
PIP = pip install --quiet --disable-pip-version-check
RUN = .venv/bin/python -m
INSTALL = $(UV) pip install --quiet --python .venv/bin/python --constraints constraints.txt --editable

# A variable's text as one shell word, with a leading ~/ expanded.
quote = $(if $(filter ~/%,$(firstword $(value $1))),"$$HOME"/'$(subst '~/,,'$(subst ','\'',$(value $1)))','$(subst ','\'',$(value $1))')
option = $(if $(value $2),--$1 $(call quote,$2))
SERVER = $(call option,model,MODEL) $(call option,host,HOST)
JOB = $(call quote,DIR) $(call option,schema,SCHEMA) $(call option,out,OUT) $(SERVER)
unexport DIR SCHEMA OUT MODEL HOST ARGS CORPUS AT

extract: .venv/.installed
	@$(RUN) pipeline extract $(JOB) $(ARGS)

# The sample that needs a model, with a schema of its own.
leases: .venv/.installed
	@$(RUN) pipeline extract data/leases --schema data/lease.py --out data/leases-out $(SERVER) $(ARGS)

review: .venv/.installed
	@$(RUN) pipeline review $(call option,out,OUT) $(ARGS)

schedule: .venv/.installed
	@$(RUN) pipeline schedule $(JOB) $(call option,at,AT) $(ARGS)

doctor: .venv/.installed
	@$(RUN) pipeline doctor $(SERVER) $(ARGS)

test: .venv/.installed-dev
	$(RUN) pytest $(ARGS)

lint: .venv/.installed-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	.venv/bin/lint-imports --no-cache

accuracy: .venv/.installed
	$(RUN) benchmarks.accuracy $(ARGS)

bench: .venv/.installed-dev
	.venv/bin/python benchmarks/bench.py $(if $(value CORPUS),$(call quote,CORPUS)) $(ARGS)

# Keeps the versions already pinned; ARGS=--upgrade moves them.
constraints: $(UV)
	$(UV) pip compile pyproject.toml --quiet --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt $(ARGS)

# The second way is for a Python without ensurepip, as Debian ships it.
$(UV):
	@$(PYTHON) install_check.py
	@echo "Installing uv into .tools/"
	@if $(PYTHON) -m venv --clear .tools >/dev/null 2>&1; then .tools/bin/python -m $(PIP) uv; \
	elif $(PYTHON) -m pip --version >/dev/null 2>&1; then $(PYTHON) -m $(PIP) --upgrade --target .tools uv; \
	else echo "$(PYTHON) has neither venv nor pip. On Debian or Ubuntu: sudo apt install python3-venv" >&2; exit 1; fi

.venv/pyvenv.cfg: | $(UV)
	@$(UV) venv --quiet --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" .venv

.venv/.installed: pyproject.toml constraints.txt | $(UV) .venv/pyvenv.cfg
	@echo "Installing Rowmill into .venv/"
	@$(INSTALL) .
	@touch $@

# With an extra: .venv/.installed-dev, .venv/.installed-ray.
.venv/.installed-%: .venv/.installed
	@echo "Installing the $* extra into .venv/"
	@$(INSTALL) '.[$*]'
	@touch $@
