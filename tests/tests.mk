# Each test_*.c is a program, whose output is shown if it fails. tests/core and tests/server mirror the product's
# folders, and tests/api runs the algorithms through HTTP.

TEST_SOURCES := $(foreach file,$(sort $(shell find tests -name 'test_*.c')),$(if $(findstring $(or $(ONLY),test_),$(file)),$(file)))

# The server's tests take longest and wait most, above all those with workers. They start first, so that none runs alone
# at the end.
TEST_ORDER := $(filter tests/server/remote/%,$(TEST_SOURCES)) \
              $(filter-out tests/server/remote/%,$(filter tests/server/%,$(TEST_SOURCES))) \
              $(filter-out tests/server/%,$(TEST_SOURCES))
TEST_LOGS := $(TEST_ORDER:%.c=$(BUILD)/%.log)
SUPPORT := $(call objects,$(wildcard tests/support/*.c))

export TSAN_OPTIONS := suppressions=$(CURDIR)/tests/thread-suppressions

.PHONY: test check check-core FORCE

test:
	@deploy/install-packages build test
	@$(MAKE) check

check-core:
	@$(MAKE) check ONLY=tests/core/

check: $(TEST_LOGS)
	@awk '/^\[ *OK \]/ { passed++ } /^FAILED / { failed++ } \
	      END { printf "%d passed, %d failed\n", passed, failed; exit failed || !passed }' $^ /dev/null

$(BUILD)/tests/%.log: $(BUILD)/tests/%.test FORCE
	@TEST_PROGRAM=$(BUILD)/edgewise $< > $@ 2>&1 && echo "ok     $*" || { echo "FAILED $*" >> $@; grep -v -e '^\[ *RUN' -e '^\[ *OK' $@; }

$(filter-out $(BUILD)/tests/core/%,$(TEST_LOGS)): $(BUILD)/edgewise

$(BUILD)/tests/support.a: $(SUPPORT)
$(BUILD)/tests/server.a: $(SERVER)

$(BUILD)/tests/core/%.test: $(BUILD)/tests/core/%.o $(BUILD)/tests/support.a $(BUILD)/libedgewise.a
	@$(LINK) -o $@ $(INPUTS) $(CORE_LIBS) -lcmocka

$(BUILD)/tests/%.test: $(BUILD)/tests/%.o $(BUILD)/tests/support.a $(BUILD)/tests/server.a $(BUILD)/libedgewise.a
	@$(LINK) -o $@ $(INPUTS) $(LDLIBS) -lcmocka

# The console, in a browser. Debian's Python has Debian's Selenium.
.PHONY: browser
browser: build/edgewise
	@deploy/install-packages browser
	@/usr/bin/python3 -m unittest discover tests/browser

# `make docs` writes the algorithm reference. `make check-docs` checks that it is current, and runs the manual's commands.
.PHONY: docs check-docs check-install
docs: build/edgewise
	PYTHONPATH=tests/bench python3 tests/docs/reference.py > docs/algorithms.md

check-docs: build/edgewise
	@PYTHONPATH=tests/bench python3 tests/docs/reference.py | diff docs/algorithms.md - || { echo "Run make docs."; false; }
	@PYTHONPATH=tests/bench python3 tests/docs/run_examples.py

check-install: deb
	@folder=$$(mktemp -d) && trap 'rm -rf $$folder' EXIT && \
	$(MAKE) -s install DESTDIR=$$folder/make && tests/check-install $$folder/make$(PREFIX)/bin/edgewise && \
	dpkg-deb -x build/edgewise_$(VERSION)_*.deb $$folder/deb && tests/check-install $$folder/deb/usr/bin/edgewise
