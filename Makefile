# `make` builds, `make run` serves the demo, `make test` runs the suites; see docs/development.md.
BUILD ?= build
OPTIMIZE ?= -O2
JOBS ?= $(shell nproc)
PACKAGES := libuv libcjson libxxhash
# Their headers need no flags.
PICTURE_PACKAGES := libpng fribidi

# These keep every compiler to the same IEEE operations, so they follow the user's CFLAGS.
# The straight-line vectoriser of gcc 12 removes the rounding from (double)(float)x.
# On Arm, inlined xxHash 0.8.1 otherwise reads through a type that gcc takes to alias nothing.
DETERMINISM := -ffp-contract=off -fno-fast-math -fno-math-errno -fno-tree-slp-vectorize \
	-DXXH_FORCE_MEMORY_ACCESS=0
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi
# Debian ships llhttp as C sources, in node-llhttp.
LLHTTP_SOURCES ?= /usr/share/llhttp
LLHTTP_HEADERS ?= /usr/share/include/llhttp
INCLUDES := -I. -Iphysics/include -isystem $(LLHTTP_HEADERS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LANGUAGE := -std=c17 -D_GNU_SOURCE $(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(OPTIMIZE) -g $(WARNINGS) $(CFLAGS) $(DETERMINISM) -ffunction-sections -MMD -MP
LIBRARIES := $(shell pkg-config --libs $(PACKAGES) $(PICTURE_PACKAGES) 2>/dev/null) -lm -lresolv -pthread
LINK = $(CC) $(LDFLAGS) -Wl,--gc-sections -o $@ $^ $(LIBRARIES)
# Criterion finds its tests by section, which the linker would otherwise collect as unused.
CRITERION := -lcriterion -Wl,--no-gc-sections
# A recipe prints its target, or with V=1 its whole command.
SAY = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '  $@';))
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS))

# A *.wide.c file is compiled once for each instruction set.
ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
# A build that is made only to be checked here leaves out AVX-512 if this processor could not run it.
CHECKED_ISAS := ISAS='$(filter-out $(if $(shell grep -sw avx512f /proc/cpuinfo),,avx512),$(ISAS))'
COMPILE += $(if $(filter avx512,$(ISAS)),,-DWITHOUT_AVX512)
ISA_FLAGS_baseline := -DLANE_COUNT=4
ISA_FLAGS_avx2 := -DLANE_COUNT=8 -mavx2 -mbmi
ISA_FLAGS_avx512 := -DLANE_COUNT=16 -mavx512f -mavx512dq -mavx512vl -mbmi

sources = $(sort $(shell find $(1) -name '*.c' ! -name '*.wide.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))
WIDE_SOURCES := $(sort $(shell find physics -name '*.wide.c'))
WIDE_OBJECTS := $(foreach isa,$(ISAS),$(WIDE_SOURCES:%.wide.c=$(BUILD)/obj/%.$(isa).o))
PROTOCOL_OBJECTS := $(call objects,protocol) $(BUILD)/obj/builtin_scenes.o
SERVER_OBJECTS := $(call objects,server) $(BUILD)/obj/viewer_files.o \
	$(addprefix $(BUILD)/obj/llhttp/,api.o http.o llhttp.o)
SCENES := $(sort $(wildcard scenes/*.json))
VIEWER := $(sort $(wildcard viewer/*.html viewer/*.css viewer/*.svg viewer/*.js))
LAYERS := $(notdir $(wildcard tests/physics tests/protocol tests/server))

.PHONY: all run test test-python check sanitize format format-check lint clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/physd

run:
	@tools/install-packages.sh build
	@+$(SUBMAKE) all
	$(BUILD)/physd serve --scene demo

test:
	@tools/install-packages.sh build test
	@+$(SUBMAKE) --output-sync check $(if $(FILTER),,golden)

# Debian installs Dask for this Python alone.
test-python:
	@tools/install-packages.sh build dask
	@+$(SUBMAKE) all
	PHYSD=$(BUILD)/physd PYTHONPATH=tools/python /usr/bin/python3 -B -m unittest discover -s tests/python -p '*_test.py'

# FILTER is a Criterion pattern such as 'raycast/*'. The server's tests start the binary that PHYSD names.
# They go first, since they mostly wait, and the others can compile meanwhile.
check: $(addprefix check/,$(filter server,$(LAYERS)) $(filter-out server,$(LAYERS)))
check/%: $(BUILD)/test_% FORCE
	@echo $<; PHYSD=$(abspath $(BUILD)/physd) $< $(if $(FILTER),--filter '$(FILTER)')

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
sanitize:
	@+$(SUBMAKE) --output-sync check BUILD=$(BUILD)/sanitize $(CHECKED_ISAS) OPTIMIZE=-O1 TEST_OPTIMIZE='-Og -w' \
		CFLAGS='$(CFLAGS) $(SANITIZERS)' LDFLAGS='$(LDFLAGS) $(SANITIZERS)'

clean:
	$(RM) -r $(BUILD)

# Programs

$(BUILD)/physd: $(SERVER_OBJECTS) $(PROTOCOL_OBJECTS) $(BUILD)/libphysd.a
	$(SAY)$(LINK)

$(BUILD)/libphysd.a: $(call objects,physics) $(WIDE_OBJECTS)
	$(SAY)$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/test_physics: $(call objects,tests/physics) $(BUILD)/libphysd.a
	$(SAY)$(LINK) $(CRITERION)

$(BUILD)/test_protocol: $(call objects,tests/protocol) $(PROTOCOL_OBJECTS) $(BUILD)/libphysd.a
	$(SAY)$(LINK) $(CRITERION)

$(BUILD)/test_server: $(call objects,tests/server) | $(BUILD)/physd
	$(SAY)$(LINK) $(CRITERION)

# Objects

# Writes $(1) to the target only if it differs, so that what depends on it rebuilds only then.
remember = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@

$(BUILD)/flags: FORCE
	@pkg-config --exists $(PACKAGES) $(PICTURE_PACKAGES) && test -e $(LLHTTP_SOURCES)/llhttp.c || { \
		echo 'physd needs $(PACKAGES) $(PICTURE_PACKAGES) and llhttp; `tools/install-packages.sh build` installs them.' >&2; exit 1; }
	$(call remember,$(COMPILE) $(LDFLAGS) $(WIDE_CFLAGS) $(foreach isa,$(ISAS),$(ISA_FLAGS_$(isa))))

$(BUILD)/scene_names: FORCE
	$(call remember,$(SCENES))

# The library may be linked into a shared object, yet calls itself directly.
$(BUILD)/obj/physics/%.o: private COMPILE += -fPIC -fno-semantic-interposition

# The suites' own code takes longer to optimise than to run.
TEST_OPTIMIZE ?= $(patsubst -O2,-O1,$(OPTIMIZE))
$(call objects,tests/physics tests/protocol tests/server): private COMPILE += $(TEST_OPTIMIZE)

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) -c -o $@ $<

$(BUILD)/obj/llhttp/%.o: $(LLHTTP_SOURCES)/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) -w -c -o $@ $<

# Tracking variables through unrolled lanes, as -g does, would slow their compiling greatly.
define wide_rule
$$(BUILD)/obj/%.$(1).o: %.wide.c $$(BUILD)/flags
	@mkdir -p $$(@D)
	$$(SAY)$$(COMPILE) $$(ISA_FLAGS_$(1)) -g1 $$(WIDE_CFLAGS) -DISA_NAME=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call wide_rule,$(isa))))

$(BUILD)/builtin_scenes.c: tools/embed-files.sh $(SCENES) $(BUILD)/scene_names
	$(SAY)$< protocol/builtin_scenes.h BuiltinScene builtin_scenes $(SCENES) >$@

$(BUILD)/viewer_files.c: tools/embed-files.sh $(VIEWER) viewer $(BUILD)/flags
	$(SAY)$< server/http/viewer.h ViewerFile viewer_files $(VIEWER) >$@

$(BUILD)/obj/builtin_scenes.o $(BUILD)/obj/viewer_files.o: $(BUILD)/obj/%.o: $(BUILD)/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(SAY)$(COMPILE) -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# Format and lint. FILES names the files or folders to work on.

FILES ?= $(wildcard physics protocol server tests tools)
CHOSEN = $(sort $(shell find $(FILES) -name node_modules -prune -o -type f \( -name '*.[ch]' -o -name '*.cpp' \) -print))
LINT_ISA := $(lastword $(ISAS))

format:
	@clang-format -i $(CHOSEN)

format-check:
	@clang-format --dry-run --Werror $(CHOSEN)

lint:
	@+$(SUBMAKE) --keep-going --output-sync $(addprefix lint/,$(filter %.c,$(CHOSEN)))

lint/%.wide.c: LINT_FLAGS = $(ISA_FLAGS_$(LINT_ISA)) -DISA_NAME=$(LINT_ISA)
lint/%.c: FORCE
	@clang-tidy --quiet $*.c -- $(LANGUAGE) $(WARNINGS) $(LINT_FLAGS) -fno-caret-diagnostics

include tools/bench/bench.mk
include tools/import/import.mk
include tools/install/install.mk
include tests/fuzz/fuzz.mk
include tests/golden/golden.mk
