# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each program's sources and libraries. It is linked from these and nothing else.
# `make sizes` counts their lines, for the table in Documentation/design.md.

folders = $(wildcard $(1:%=userspace/%/*.c))
files = $(1:%=userspace/%.c)

# HELPERS are started by the other programs, and are installed in LIBEXECDIR.
HELPERS := pinfold-proxy pinfold-recorder
PROGRAMS := pinfold pinfoldd $(HELPERS)

pinfold_SOURCES := kmod/dfa.c $(call folders,util rpc kernel control rules reader compiler audit \
	guard git credentials detect survey versions keeper held summary undo diff review supervisor launch learn report doctor cli) \
	$(call files,http/http $(addprefix proxy/,protocol socks target tcp upstream))
pinfold_PACKAGES := libnl-genl-3.0 yaml-0.1 jansson libevent_core libevent_extra libsystemd libidn2 \
	libmd

pinfold-proxy_SOURCES := $(call folders,util rpc kernel rules http intercept proxy) \
	$(call files,$(addprefix credentials/,limits login_file placeholder request_path))
pinfold-proxy_PACKAGES := libnl-genl-3.0 jansson libevent_core libevent_extra libevent_openssl \
	openssl libidn2

# All that runs as root. selftests/host/loader_test.py holds it to its limit.
pinfoldd_SOURCES := $(call folders,loader) $(call files,control/request rpc/stream kernel/kernel \
	kernel/netlink util/alloc util/buffer util/error util/file)
pinfoldd_PACKAGES := libnl-genl-3.0 jansson libsystemd

pinfold-recorder_SOURCES := $(call folders,util rules audit recorder) \
	$(call files,rpc/stream rpc/call kernel/record git/options) \
	$(filter-out %/read.c %/replay.c,$(call folders,detect))
pinfold-recorder_PACKAGES := jansson libsystemd libidn2
