# The importer: the program that physd spawns to read mesh and URDF files. Only it links assimp and libxml2.
IMPORT_PACKAGES := assimp libxml-2.0
IMPORT_OBJECTS := $(call objects,tools/import protocol/base protocol/json)
IMPORT_INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I libxml-2.0 2>/dev/null))

all: $(BUILD)/physd-import
$(BUILD)/test_protocol $(BUILD)/test_server: | $(BUILD)/physd-import

$(BUILD)/obj/tools/import/%.o lint/tools/import/%.c: private LANGUAGE += $(IMPORT_INCLUDES)

$(BUILD)/physd-import: $(IMPORT_OBJECTS) $(BUILD)/libphysd.a
	$(SAY)$(LINK) $(shell pkg-config --libs $(IMPORT_PACKAGES) 2>/dev/null)

$(call objects,tools/import): | import-packages

.PHONY: import-packages
import-packages:
	@pkg-config --exists $(IMPORT_PACKAGES) || { \
		echo 'The importer needs $(IMPORT_PACKAGES); `tools/install-packages.sh build` installs them.' >&2; exit 1; }
