# make        builds build/edgewise            make run    installs what is missing, builds and serves
# make test   installs, builds and tests       make check  only builds and tests; ONLY=word picks test files
# make lint   formatter, linters, layering     make bench  times Edgewise beside its peers; ONLY=word picks rows
# make core   builds libedgewise.a alone       make check-core  tests it, with no server
#
# SANITIZE=address or SANITIZE=thread builds in a folder of its own.

VERSION := 0.1.0
BUILD := build$(if $(SANITIZE),/$(SANITIZE))
MAKEFLAGS += --no-builtin-rules --no-print-directory --output-sync=target $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

CORE_PACKAGES := jansson libxxhash stb zlib liblzma libzstd expat libarchive openblas lapacke sqlite3
SERVER_PACKAGES := libmicrohttpd gnutls libcurl libnats
sanitize_address := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize_thread := -O1 -g1 -fsanitize=thread

CFLAGS ?= $(or $(sanitize_$(SANITIZE)),-O2 -g1)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-unused-parameter \
            -Wno-missing-field-initializers -Wno-format-truncation $(if $(WERROR),-Werror)
D3 ?= /usr/share/nodejs/d3/dist/d3.min.js
INCLUDES := -I. -D_GNU_SOURCE -DD3_FILE='"$(D3)"' $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I openblas 2>/dev/null))
COMPILE = $(CC) -std=gnu11 -pthread -ffp-contract=off -fno-math-errno $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
CORE_LIBS = $(shell pkg-config --libs $(CORE_PACKAGES)) -lbz2 -lsvm -llbfgs -lxgboost -lgomp -lm
LDLIBS = $(shell pkg-config --libs $(SERVER_PACKAGES)) $(CORE_LIBS)

# Nothing calls a catalog entry by name, so a program must take all of libedgewise to have them.
WHOLE_CORE := -Wl,--whole-archive $(BUILD)/libedgewise.a -Wl,--no-whole-archive
INPUTS = $(subst $(BUILD)/libedgewise.a,$(WHOLE_CORE),$^)

# Each *.simd.c is compiled once for each instruction set; core/base/simd.c asks the CPU for the same features.
ISAS := base $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
isa_avx2 := -DEW_FOR_AVX2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
isa_avx512 := $(filter-out -D%,$(isa_avx2)) -DEW_FOR_AVX512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %.simd.c,$(1))) \
          $(foreach isa,$(ISAS),$(patsubst %.simd.c,$(BUILD)/%.$(isa).o,$(filter %.simd.c,$(1))))
PRODUCT := $(call sources,core server)
CORE := $(call objects,$(filter core/%,$(PRODUCT)))
SERVER := $(call objects,$(filter-out server/app/main.c,$(filter server/%,$(PRODUCT)))) $(BUILD)/version.o

.PHONY: all core run clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/edgewise

run:
	@deploy/install-packages build
	@$(MAKE) all
	+@deploy/first-run $(BUILD)/edgewise

clean:
	rm -rf build

core: $(BUILD)/libedgewise.a

$(BUILD)/edgewise: $(BUILD)/server/app/main.o $(SERVER) $(BUILD)/libedgewise.a
	@echo LINK $@
	@$(LINK) -o $@ $(INPUTS) $(LDLIBS)

$(BUILD)/libedgewise.a: $(CORE)

%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo CC $<
	@$(COMPILE) -c -o $@ $<

define simd_rule
$(BUILD)/%.$(1).o: %.simd.c
	@mkdir -p $$(@D)
	@echo CC $$< for $(1)
	@$$(COMPILE) -O3 -ffp-contract=fast $(isa_$(1)) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call simd_rule,$(isa))))

$(BUILD)/version.o: $(PRODUCT) $(sort $(shell find core server -name '*.h'))
	@mkdir -p $(@D)
	@echo 'const char ew_version[] = "$(VERSION)", ew_build[] = "'$$(cat $^ | sha256sum | cut -c-12)'";' | $(CC) -xc -c -o $@ -

# Files that are compiled in with EW_EMBED.
$(BUILD)/server/store/migrate.o: $(wildcard schema/*.sql)
$(BUILD)/server/http/routes/openapi.o: schema/openapi.json
$(BUILD)/server/http/routes/console.o: $(wildcard server/console/*) $(D3)

include $(wildcard tests/*.mk deploy/*.mk)
-include $(shell find $(addprefix $(BUILD)/,core server tests) -name '*.d' 2>/dev/null)
