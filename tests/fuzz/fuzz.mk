# `make fuzz` runs each target of tests/fuzz under libFuzzer for FUZZ_SECONDS. TARGETS picks some.
# The corpus grows in $(BUILD)/fuzz/corpus, and an input that fails is left in $(BUILD)/fuzz.
FUZZ_SECONDS ?= 300
TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))

# Clang counts NULL + 0, the end of an empty array, as pointer overflow. The vector kernels read no input and
# are slow to build with instruments. `make sanitize` checks both.
FUZZ_CFLAGS := $(SANITIZERS) -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link

.PHONY: fuzz
fuzz:
	@tools/install-packages.sh build fuzz
	@+$(SUBMAKE) $(TARGETS:%=run-fuzzer/%) BUILD=$(BUILD)/fuzz $(CHECKED_ISAS) CC=clang OPTIMIZE=-O1 \
		CFLAGS='$(CFLAGS) $(FUZZ_CFLAGS)' WIDE_CFLAGS=-fno-sanitize=all LDFLAGS='$(LDFLAGS) $(SANITIZERS)'

.PRECIOUS: $(BUILD)/fuzz_% $(BUILD)/obj/%.o
$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/%.o $(filter-out %/server/main.o,$(SERVER_OBJECTS)) $(PROTOCOL_OBJECTS) \
		$(BUILD)/libphysd.a
	$(SAY)$(LINK) -fsanitize=fuzzer

# A target runs in an empty folder, since its input may write files.
run-fuzzer/%: $(BUILD)/fuzz_% FORCE
	@$(RM) -r $(BUILD)/scratch/$* && mkdir -p $(BUILD)/scratch/$* $(BUILD)/corpus/$*
	@cd $(BUILD)/scratch/$* && $(abspath $<) -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=30 \
		-artifact_prefix=$(abspath $(BUILD))/$*- $(abspath $(BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*)) \
		>../$*.log 2>&1 || { tail -n 60 ../$*.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $(BUILD)/scratch/$*.log)"
