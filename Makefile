PYTHON ?= python3
BIN := .venv/bin
SEEDS ?= 22

.PHONY: run test wander webkit lint docs bench freeze space-check system-packages browser

run: .venv/.installed system-packages  ## serve the lab; pass options as ARGS="--share"
	$(BIN)/python app.py $(ARGS)

# A thread that spins while it waits would take a core from the other test process.
# In the order of their names the short tests come last, so both processes end together.
test: .venv/.dev system-packages browser
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses=2 --dist=loadgroup --no-loadscope-reorder $(ARGS)

wander: .venv/.dev browser  ## the long walk through the page
	CLIP_LAB_WANDER_SEEDS=$(SEEDS) CLIP_LAB_WANDER_MOVES=40 $(BIN)/pytest tests/wandering $(ARGS)

webkit: .venv/.dev  ## upload, reload and download in WebKit
	@$(call apt,webkit2gtk-driver xvfb xauth,echo "This needs Debian's" $$missing; exit 1)
	$(BIN)/pip install --quiet --editable '.[webkit]'
	xvfb-run --auto-servernum $(BIN)/pytest tests/webkit/check_webkit.py

lint: .venv/.dev node_modules  ## only this needs Node
	npm run --silent lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev  ## write docs/api.md from the docstrings
	$(BIN)/python -m tests.api_reference

bench: .venv/.dev system-packages  ## speed, beside a plain baseline; see docs/performance.md
	$(BIN)/python -m benchmarks $(ARGS)

freeze: .venv/.installed system-packages  ## rebuild galleries/frozen for one model
	$(BIN)/clip-lab freeze $(ARGS)

space-check: .venv/.installed system-packages  ## boot a staged folder as a Space would
	$(BIN)/python -m benchmarks.boot_space $(ARGS)

node_modules: package-lock.json
	npm ci --silent
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# $(call apt,PACKAGES,OTHERWISE): install what is missing as root on Debian. Never sudo.
define apt
missing=$$(for p in $(1); do dpkg -s $$p >/dev/null 2>&1 || echo $$p; done); \
if [ -z "$$missing" ]; then :; \
elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq \
	&& DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $$missing >/dev/null; then :; \
else $(2); fi
endef

system-packages:
	@$(call apt,$$(cat packages.txt),echo "Optional and not installed:" $$missing "(the objects gallery and more fonts).")

browser: .venv/.dev system-packages  # apt runs once at a time
	@command -v chromium >/dev/null || { $(call apt,chromium,$(BIN)/playwright install chromium); }
