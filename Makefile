# SPDX-License-Identifier: GPL-2.0-only
#
# Builds and installs Pinfold. The targets that test it are in selftests/targets.mk.

VERSION := $(file <kmod/VERSION)

O ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
SBINDIR ?= $(PREFIX)/sbin
LIBEXECDIR ?= $(PREFIX)/libexec/pinfold
DATADIR ?= $(PREFIX)/share/pinfold
MANDIR ?= $(PREFIX)/share/man
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system
USER_UNITDIR ?= $(PREFIX)/lib/systemd/user
MODULES_LOAD_DIR ?= $(PREFIX)/lib/modules-load.d
SYSUSERS_DIR ?= $(PREFIX)/lib/sysusers.d

KVER ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVER)/build
MODULE_DIR = $(realpath /lib)/modules/$(KVER)/updates
MODULE_O ?= $(O)/kmod/$(KVER)
DKMS_DIR := /usr/src/pinfold-$(VERSION)
NO_HEADERS = The module needs the headers of kernel $(KVER): scripts/install-deps module

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
WERROR ?= -Werror
HARDENING ?= -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection \
	$(if $(filter aarch64%,$(MACHINE)),-mbranch-protection=standard,-fcf-protection)

MAKEFLAGS += --no-builtin-rules --no-print-directory
# To Kbuild, O would name the folder in which the kernel was built.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# V=1 shows whole commands.
quiet = $(if $(V),,@printf '  %-7s %s\n' $(1) $@;) mkdir -p $(@D);
objects = $(patsubst %.c,$(O)/obj/%.o,$(1))

include userspace/programs.mk

SOURCES := $(foreach program,$(PROGRAMS),$($(program)_SOURCES))
PACKAGES := $(sort $(foreach program,$(PROGRAMS),$($(program)_PACKAGES)))
WRAPPERS := $(notdir $(wildcard wrappers/*))
POLICIES := $(wildcard $(addprefix policy/*.,yaml json conf cjs))
BASE_PARTS := $(wildcard policy/base/*.yaml)
MAN_PAGES := $(wildcard Documentation/man/*.[1-8])
UNITS := $(patsubst userspace/loader/%.in,$(O)/%,$(wildcard userspace/loader/*.service.in))
USER_UNIT := $(O)/user/pinfold-recover.service

-include $(wildcard userspace/*/module.mk)

# Expanded late, and once: the libraries may only be installed while make runs.
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(PACKAGES)))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(shell $(PKG_CONFIG) --libs $(or $($(@F)_PACKAGES),$(PACKAGES)))

DEFINES = -D_GNU_SOURCE -DPINFOLD_VERSION=\"$(VERSION)\" "-DPINFOLD_BINDIR=\"$(BINDIR)\"" \
	"-DPINFOLD_SBINDIR=\"$(SBINDIR)\"" "-DPINFOLD_UNITDIR=\"$(UNITDIR)\"" \
	"-DPINFOLD_USER_UNITDIR=\"$(USER_UNITDIR)\"" \
	"-DPINFOLD_LIBEXECDIR=\"$(LIBEXECDIR)\"" "-DPINFOLD_DATADIR=\"$(DATADIR)\""
ALL_CFLAGS = -std=gnu11 -fsigned-char -Wall -Wextra $(WERROR) -fPIE -pthread -Iuserspace -Ikmod/include \
	$(DEFINES) $(HARDENING) $(SANITIZE) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pie -pthread -Wl,--as-needed,-z,relro,-z,now $(SANITIZE) $(CFLAGS) $(LDFLAGS) \
	-o $@ $(filter %.o,$^) $(filter %.a,$^) $(PACKAGE_LIBS) $(LDLIBS)

.PHONY: all programs sizes module install install-programs install-module install-source \
	install-dkms uninstall deb rpm image clean FORCE

all: programs
ifneq ($(wildcard $(KDIR)),)
all: module
else
all:
	@echo "$(NO_HEADERS)"
endif

programs: $(O)/layers.stamp $(PROGRAMS:%=$(O)/%) $(UNITS) $(USER_UNIT) $(WRAPPERS:%=$(O)/%)

# A stamp changes only with its text, so that new flags or a removed source cause a rebuild.
stamp = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@

$(O)/flags.stamp: FORCE
	@$(PKG_CONFIG) --exists $(PACKAGES) || \
		{ echo "Libraries are missing: scripts/install-deps build" >&2; exit 1; }
	$(call stamp,$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(SBINDIR))

$(O)/sources.stamp: FORCE
	$(call stamp,$(SOURCES))

$(O)/layers.stamp: scripts/check-layers Documentation/design.md \
		$(wildcard userspace/*/*.[ch] kmod/*.[ch])
	$(call quiet,CHECK) scripts/check-layers && touch $@

$(O)/obj/%.o: %.c $(O)/flags.stamp
	$(call quiet,CC) $(CC) $(ALL_CFLAGS) $(PACKAGE_CFLAGS) $(TEST_CFLAGS) -MMD -MP -c -o $@ $<

$(foreach program,$(PROGRAMS),$(eval $(O)/$(program): $(call objects,$($(program)_SOURCES))))
$(PROGRAMS:%=$(O)/%): $(O)/sources.stamp
	$(call quiet,LD) $(LINK)

# A program's lines are those of its sources and of the headers in userspace/ that they include.
sizes: programs
	@$(foreach program,$(PROGRAMS),echo $(program) $$(cat $($(program)_SOURCES) $$(grep -oh \
		'^userspace/.*\.h' $(patsubst %.c,$(O)/obj/%.d,$($(program)_SOURCES)) | sort -u) | \
		wc -l) $($(program)_PACKAGES);)

$(O)/%.service: userspace/loader/%.service.in $(O)/flags.stamp
	$(call quiet,GEN) sed 's|@SBINDIR@|$(SBINDIR)|g; s|@BINDIR@|$(BINDIR)|g' $< >$@

$(O)/user/%.service: userspace/review/%.service.in $(O)/flags.stamp
	$(call quiet,GEN) sed 's|@BINDIR@|$(BINDIR)|g' $< >$@

$(WRAPPERS:%=$(O)/%): $(O)/%: wrappers/% $(O)/flags.stamp
	$(call quiet,GEN) sed 's|@BINDIR@|$(BINDIR)|g' $< >$@

# Before 6.13, Kbuild writes an external module's objects beside its sources: give it links.
module:
	@test -d $(KDIR) || { echo "$(NO_HEADERS)" >&2; exit 1; }
	@mkdir -p $(MODULE_O)
	@find $(MODULE_O) -type l -delete
	@cp -rsf "$(CURDIR)/kmod/." $(MODULE_O)
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_O)) modules

# Empty in a chroot or a container, where no module may be loaded.
LIVE = $(shell test -d /run/systemd/system && ! systemd-detect-virt -qc && \
	! systemd-detect-virt -qr && echo yes)
loaded_has = modinfo -F $(1) pinfold | cmp -s - /sys/module/pinfold/$(1)
man_path = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

ifeq ($(DESTDIR),)
# The loader's unit loads the module.
install: install-dkms
	$(MAKE) install-programs
	systemd-sysusers "$(SYSUSERS_DIR)/pinfold.conf"
	$(if $(LIVE),systemctl enable pinfoldd && systemctl restart pinfoldd)
	$(if $(LIVE),"$(BINDIR)/pinfold" status)
	@$(if $(LIVE),$(call loaded_has,version) && $(call loaded_has,srcversion) || \
		echo "An earlier module is still loaded: reboot to use this one.")
else
install: install-programs install-module
endif

install-programs: programs
	install -D -t "$(DESTDIR)$(BINDIR)" $(O)/pinfold
	install -D -t "$(DESTDIR)$(SBINDIR)" $(O)/pinfoldd
	$(foreach helper,$(HELPERS) $(WRAPPERS),install -D -t "$(DESTDIR)$(LIBEXECDIR)" $(O)/$(helper) &&) true
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" $(UNITS)
	install -D -m 644 -t "$(DESTDIR)$(USER_UNITDIR)" $(USER_UNIT)
	install -d "$(DESTDIR)$(USER_UNITDIR)/basic.target.wants"
	ln -sf ../$(notdir $(USER_UNIT)) "$(DESTDIR)$(USER_UNITDIR)/basic.target.wants"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/policy" $(POLICIES)
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/policy/base" $(BASE_PARTS)
	install -D -m 644 userspace/loader/pinfold.sysusers "$(DESTDIR)$(SYSUSERS_DIR)/pinfold.conf"
	echo pinfold | install -D -m 644 /dev/stdin "$(DESTDIR)$(MODULES_LOAD_DIR)/pinfold.conf"
	$(foreach page,$(MAN_PAGES),install -D -m 644 $(page) "$(call man_path,$(page))" &&) true
	install -D -m 644 userspace/completion/pinfold.bash "$(DESTDIR)$(BASH_COMPLETION_DIR)/pinfold"
	install -D -m 644 -t "$(DESTDIR)$(ZSH_COMPLETION_DIR)" userspace/completion/_pinfold

install-module: module
	install -D -m 644 -t "$(DESTDIR)$(MODULE_DIR)" $(MODULE_O)/pinfold.ko
	$(if $(DESTDIR),,depmod $(KVER))

install-source:
	install -D -m 644 -t "$(DESTDIR)$(DKMS_DIR)" kmod/Kbuild kmod/VERSION kmod/*.[ch]
	install -D -m 644 -t "$(DESTDIR)$(DKMS_DIR)/include/uapi" kmod/include/uapi/*.h
	sed 's/#MODULE_VERSION#/$(VERSION)/' kmod/dkms.conf | \
		install -m 644 /dev/stdin "$(DESTDIR)$(DKMS_DIR)/dkms.conf"

# The kernel's Makefile has variables of its own by the names that this one is given.
install-dkms: programs
	@test -d $(KDIR) || { echo "$(NO_HEADERS)" >&2; exit 1; }
	@test -x /usr/sbin/dkms || { echo "DKMS is missing: scripts/install-deps module" >&2; exit 1; }
	scripts/dkms-module remove
	$(MAKE) install-source
	env -u MAKEFLAGS -u MAKELEVEL scripts/dkms-module install $(VERSION) $(KVER)

uninstall:
ifeq ($(DESTDIR),)
	scripts/dkms-module remove
	-$(if $(LIVE),systemctl stop pinfold-recover)
	-$(if $(LIVE),systemctl disable --now pinfoldd && rmmod pinfold)
endif
	rm -f "$(DESTDIR)$(BINDIR)/pinfold" "$(DESTDIR)$(SBINDIR)/pinfoldd" \
		$(patsubst %,"$(DESTDIR)$(LIBEXECDIR)/%",$(HELPERS) $(WRAPPERS)) \
		$(foreach unit,$(notdir $(UNITS)),"$(DESTDIR)$(UNITDIR)/$(unit)") \
		$(foreach in,. basic.target.wants,"$(DESTDIR)$(USER_UNITDIR)/$(in)/$(notdir $(USER_UNIT))") \
		$(foreach page,$(MAN_PAGES),"$(call man_path,$(page))") \
		"$(DESTDIR)$(BASH_COMPLETION_DIR)/pinfold" "$(DESTDIR)$(ZSH_COMPLETION_DIR)/_pinfold" \
		"$(DESTDIR)$(SYSUSERS_DIR)/pinfold.conf" \
		"$(DESTDIR)$(MODULES_LOAD_DIR)/pinfold.conf" "$(DESTDIR)$(MODULE_DIR)/pinfold.ko"
	rm -rf "$(DESTDIR)$(DATADIR)/policy"
	rmdir "$(DESTDIR)$(DATADIR)" "$(DESTDIR)$(LIBEXECDIR)" 2>/dev/null || true

DEB_ARCH ?= $(shell dpkg --print-architecture)
FOREIGN = $(filter-out $(shell dpkg --print-architecture),$(DEB_ARCH))

# dpkg-buildpackage writes beside the source folder, so it is given a copy.
deb:
	@scripts/install-deps $(if $(FOREIGN),image,build deb)
	rm -rf $(O)/deb
	mkdir -p $(O)/deb/source
	cp -a $(filter-out build $(O) %.deb,$(wildcard *)) $(O)/deb/source
	cd $(O)/deb/source && env -u MAKEFLAGS -u MAKELEVEL -u O \
		$(if $(FOREIGN),scripts/cross-deb $(DEB_ARCH),dpkg-buildpackage --build=binary --no-sign)
	rm -rf $(O)/deb/source

# Debian's rpm knows of no installed package, so there it can't check what the build needs.
rpm:
	rm -rf $(O)/rpm
	mkdir -p $(O)/rpm/SOURCES
	tar -czf $(O)/rpm/SOURCES/pinfold-$(VERSION).tar.gz --transform 's,^,pinfold-$(VERSION)/,S' \
		$(filter-out build $(O) %.deb,$(wildcard *))
	env -u MAKEFLAGS -u MAKELEVEL rpmbuild -bb --define '_topdir $(abspath $(O))/rpm' \
		--define 'pinfold_version $(VERSION)' $(if $(wildcard /etc/debian_version),--nodeps) pinfold.spec

image: deb
	@scripts/install-deps image boot-$(DEB_ARCH) $(if $(FOREIGN),foreign)
	image/build $(DEB_ARCH) $(O)/pinfold.qcow2 $(O)/deb/pinfold*.deb

clean:
	rm -rf $(O)

include selftests/targets.mk

-include $(wildcard $(O)/obj/*/*.d $(O)/obj/*/*/*.d)
