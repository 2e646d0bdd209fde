# `make bench` compares physd with Jolt Physics, which it installs from conda-forge unless JOLT names a copy.
# BENCH holds the driver's options, as in BENCH='--repeats 1 fall rays'. Nothing else needs any of this.
JOLT ?= $(BUILD)/jolt
JOLT_PACKAGE := jolt-physics=5.5

# These must be the options that conda-forge built the library with.
JOLT_FLAGS := -std=c++17 -O2 -DNDEBUG -fno-rtti -ffp-contract=off -pthread \
	-DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM
ifneq ($(filter avx2,$(ISAS)),)
JOLT_FLAGS += $(addprefix -DJPH_USE_,AVX2 AVX SSE4_1 SSE4_2 LZCNT TZCNT F16C) \
	-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -mfpmath=sse
endif

# `soft` among the scenes names the soft bodies, which need Rapier and not Jolt.
BENCH_RIGID = $(filter-out soft,$(BENCH))
BENCH_SCENES = $(filter-out -% $(addsuffix %,0 1 2 3 4 5 6 7 8 9),$(BENCH))

.PHONY: bench
bench:
ifneq ($(BENCH_SCENES),soft)
	@+$(SUBMAKE) $(BUILD)/physd $(BUILD)/jolt_peer
	@tools/bench/compare.py --physd $(BUILD)/physd --peer $(BUILD)/jolt_peer $(BENCH_RIGID)
endif
	@+$(if $(BENCH),,$(MAKE) --no-print-directory bench-service)
	@+$(if $(filter soft,$(or $(BENCH_SCENES),soft)),$(MAKE) --no-print-directory bench-soft)

$(JOLT)/lib/libJolt.so:
	@command -v micromamba >/dev/null || \
		{ echo 'make bench needs micromamba to install Jolt; `$(BUILD)/physd bench` runs without it.' >&2; exit 1; }
	@echo 'Installing $(JOLT_PACKAGE) from conda-forge into $(JOLT)'
	micromamba create -q -y -p $(abspath $(JOLT)) --override-channels -c conda-forge $(JOLT_PACKAGE)

$(BUILD)/jolt_peer: $(wildcard tools/bench/jolt_*) $(patsubst %,$(BUILD)/obj/server/bench/%.o,bench measure quality scenes) \
		| $(JOLT)/lib/libJolt.so
	$(SAY)$(CXX) $(JOLT_FLAGS) -I. -Iphysics/include -isystem $(JOLT)/include -o $@ $(filter-out %.h,$^) \
		-L$(JOLT)/lib -lJolt -Wl,-rpath,$(abspath $(JOLT))/lib

# Soft bodies beside Rapier's npm build, which this installs. With RAPIER empty, physd runs alone.
RAPIER ?= $(BUILD)/rapier
RAPIER_PACKAGE := @dimforge/rapier3d-simd-compat@0.21.0

.PHONY: bench-soft
bench-soft: $(addsuffix /node_modules,$(RAPIER))
	@+$(SUBMAKE) $(BUILD)/physd
	@node tools/bench/soft.mjs $(BUILD)/physd $(RAPIER)

$(BUILD)/rapier/node_modules:
	npm install --silent --no-package-lock --prefix $(@D) $(RAPIER_PACKAGE)

# The daemon through its socket, with no need of Jolt. SERVICE_BENCH picks measurements, as in 'calls crowd'.
.PHONY: bench-service
bench-service:
	@+$(SUBMAKE) $(BUILD)/physd $(BUILD)/service_bench
	@$(BUILD)/service_bench $(BUILD)/physd $(SERVICE_BENCH)

$(BUILD)/service_bench: $(patsubst %,$(BUILD)/obj/%.o,tools/bench/service tools/bench/service_client \
		server/net/descriptor protocol/json/buffer)
	$(SAY)$(LINK)

# The server's tests also check the figures that judge an engine.
$(BUILD)/test_server: $(BUILD)/obj/server/bench/quality.o $(BUILD)/obj/server/bench/scenes.o
