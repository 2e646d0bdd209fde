# `make install`, `make uninstall` and `make deb`; see docs/install.md.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PYTHONDIR ?= $(PREFIX)/lib/python3/dist-packages
UNITDIR ?= $(PREFIX)/lib/systemd/system
PYTHON ?= $(or $(wildcard /usr/bin/python3),/usr/bin/env python3)
OBJCOPY ?= objcopy

VERSION = $(shell sed -n 's/.*PHYSD_VERSION "\(.*\)"/\1/p' protocol/rpc/version.h)
INSTALL_SETTINGS = BUILD='$(BUILD)' VERSION='$(VERSION)' DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' \
	LIBDIR='$(LIBDIR)' PYTHONDIR='$(PYTHONDIR)' UNITDIR='$(UNITDIR)' PYTHON='$(PYTHON)'

.PHONY: install uninstall installable deb
installable: $(BUILD)/physd $(BUILD)/physd-import $(BUILD)/public/libphysd.a $(BUILD)/physd.1

install:
	@tools/install-packages.sh build
	@+$(SUBMAKE) installable
	@$(INSTALL_SETTINGS) tools/install/files.sh install

uninstall:
	@$(INSTALL_SETTINGS) tools/install/files.sh uninstall

deb:
	@tools/install-packages.sh build deb
	@+$(SUBMAKE) installable
	@BUILD='$(BUILD)' VERSION='$(VERSION)' tools/install/deb.sh

# The library as one object in which only physd_* is global, so that no other name can clash with a user's.
$(BUILD)/public/libphysd.a: $(BUILD)/libphysd.a
	@mkdir -p $(@D)
	$(SAY)$(CC) -r -nostdlib -o $(@D)/physd.o -Wl,--whole-archive $< -Wl,--no-whole-archive && \
		$(OBJCOPY) --wildcard --keep-global-symbol='physd_*' $(@D)/physd.o && \
		$(RM) $@ && $(AR) rcs $@ $(@D)/physd.o

$(BUILD)/physd.1: tools/install/manual.sh tools/install/physd.1.in $(BUILD)/physd
	$(SAY)$< $(BUILD)/physd >$@
