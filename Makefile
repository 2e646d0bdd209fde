BUILD ?= build
OPTIMIZE ?= -O2
PACKAGES := libuv libcjson libxxhash

# These keep every compiler to the same IEEE operations, so they follow the user's CFLAGS.
DETERMINISM := -ffp-contract=off -fno-fast-math -fno-math-errno
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi
COMPILE = $(CC) -std=c17 -D_GNU_SOURCE $(OPTIMIZE) -g $(WARNINGS) $(CFLAGS) $(DETERMINISM) \
	-I. -Iphysics/include $(shell pkg-config --cflags $(PACKAGES)) -ffunction-sections -MMD -MP
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lm -pthread

# A *.wide.c file is compiled once for each instruction set.
ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
ISA_FLAGS_baseline := -DLANE_COUNT=4
ISA_FLAGS_avx2 := -DLANE_COUNT=8 -mavx2 -mbmi
ISA_FLAGS_avx512 := -DLANE_COUNT=16 -mavx512f -mavx512dq -mavx512vl -mbmi

sources = $(sort $(shell find $(1) -name '*.c' ! -name '*.wide.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))
WIDE_SOURCES := $(sort $(shell find physics -name '*.wide.c'))
WIDE_OBJECTS := $(foreach isa,$(ISAS),$(WIDE_SOURCES:%.wide.c=$(BUILD)/obj/%.$(isa).o))

.PHONY: all clean
all: $(BUILD)/physd

$(BUILD)/physd: $(call objects,server protocol) $(BUILD)/libphysd.a
	$(CC) $(LDFLAGS) -Wl,--gc-sections -o $@ $^ $(LIBRARIES)

$(BUILD)/libphysd.a: $(call objects,physics) $(WIDE_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/test_physics: $(call objects,tests/physics) $(BUILD)/libphysd.a
	$(CC) $(LDFLAGS) -Wl,--gc-sections -o $@ $^ $(LIBRARIES) -lcriterion

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

define wide_rule
$$(BUILD)/obj/%.$(1).o: %.wide.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$(ISA_FLAGS_$(1)) -DISA_NAME=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call wide_rule,$(isa))))

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
