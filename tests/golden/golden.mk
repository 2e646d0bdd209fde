# The golden hashes. A change that alters them must raise PHYSD_SOLVER_REVISION, then `make golden-update`.
GOLDEN := tests/golden/hashes.txt

.PHONY: golden golden-update golden-matrix
$(BUILD)/golden: $(call objects,tests/golden) $(BUILD)/libphysd.a
	$(SAY)$(CC) $(LDFLAGS) -o $@ $^ $(GOLDEN_LIBRARIES)

GOLDEN_LIBRARIES ?= -lxxhash -lm -pthread

golden: $(BUILD)/golden
	@$(EMULATOR) $< | diff -u $(GOLDEN) - && echo 'golden hashes hold: $(CC) $(OPTIMIZE)'

golden-update: $(BUILD)/golden
	$< >$(BUILD)/hashes.txt && mv $(BUILD)/hashes.txt $(GOLDEN)

# Both compilers at both ends of optimisation, then Arm under an emulator, with xxHash from its header.
golden-matrix:
	@+set -e; for compiler in gcc clang; do for level in -O0 -O3; do \
		$(SUBMAKE) -s golden BUILD=$(BUILD)/$$compiler$$level CC=$$compiler OPTIMIZE=$$level CFLAGS='$(CFLAGS) -g0' \
			$(CHECKED_ISAS); done; done
	@+$(SUBMAKE) -s golden BUILD=$(BUILD)/aarch64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
		CFLAGS='$(CFLAGS) -g0 -DXXH_INLINE_ALL=' LDFLAGS=-static GOLDEN_LIBRARIES='-lm -pthread' EMULATOR=qemu-aarch64
