# SPDX-License-Identifier: GPL-2.0-only
#
# Test programs, and the targets that run them. The top-level Makefile includes this.

# A test takes what it needs from every program's code.
LIBRARY := $(O)/libpinfold.a
$(LIBRARY): $(call objects,$(filter-out %/main.c,$(sort $(SOURCES)))) $(O)/sources.stamp
	$(call quiet,AR) rm -f $@; $(AR) qcs $@ $(filter %.o,$^)

# Beside the tests of a folder, every other C file there is a helper that they all link.
helpers = $(call objects,$(filter-out %_test.c %_fuzz.c,$(wildcard selftests/$(1)/*.c)))

$(O)/selftests/unit/%: $(O)/obj/selftests/unit/%.o $(call helpers,unit) $(LIBRARY)
	$(call quiet,LD) $(LINK) -lcmocka

$(O)/selftests/fuzz/%: $(O)/obj/selftests/fuzz/%.o $(call helpers,fuzz) $(LIBRARY)
	$(call quiet,LD) $(LINK) -fsanitize=fuzzer

$(O)/selftests/kernel/%: $(O)/obj/selftests/kernel/%.o $(call helpers,kernel) $(LIBRARY)
	$(call quiet,LD) $(LINK) -luring

$(O)/selftests/stress/%: $(O)/obj/selftests/stress/%.o $(call helpers,stress) \
		$(call helpers,kernel) $(LIBRARY)
	$(call quiet,LD) $(LINK) -luring

$(O)/selftests/bench/%: $(O)/obj/selftests/bench/%.o $(LIBRARY)
	$(call quiet,LD) $(LINK)

# The kernel's harness defines functions and parameters that a test need not use.
$(O)/obj/selftests/kernel/%.o $(O)/obj/selftests/stress/%.o: TEST_CFLAGS = \
	-isystem $(KSELFTEST_DIR) -Iselftests -Wno-unused-parameter

.PHONY: guest-tests
guest-tests: $(patsubst %.c,$(O)/%,$(wildcard selftests/kernel/*_test.c selftests/stress/*_test.c \
	selftests/bench/*.c))

# The sanitized builds are this Makefile again, in a folder of their own. Each is installed
# there, so that tests on the host find the shipped policies.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
sanitized = $(MAKE) -s O=$(O)/$(1) PREFIX="$(abspath $(O)/$(1)/prefix)" HARDENING= \
	CFLAGS='-O1 -g1' $(GOALS)

.PHONY: sanitized-asan sanitized-fuzz
sanitized-asan:
	+@$(call sanitized,asan) SANITIZE='$(SANITIZERS)'

sanitized-fuzz:
	+@$(call sanitized,fuzz) SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link' CC=clang

# T: files or folders, in place of the usual ones. K: one kernel. V=1: show all output.
export PINFOLD_BUILD_DIR := $(O)
FUZZ_SECONDS ?= 120
RUN_TESTS = selftests/lab/run-tests $(if $(K),--kernel $(K)) $(if $(V),--verbose)

.PHONY: bench test test-stock test-all coverage fuzz stress test-agents test-tools test-packages demo lint \
	format lab-deps test-deps

test: test-deps
	@$(RUN_TESTS) --tier default $(T)

test-stock: test-deps
	@$(RUN_TESTS) --tier stock $(T)

test-all: test-deps
	@$(RUN_TESTS) --tier all $(T)

coverage: test-deps
	@$(RUN_TESTS) --kernel debug --missed $(T)

fuzz: test-deps
	@$(RUN_TESTS) --fuzz-seconds $(FUZZ_SECONDS) $(or $(T),selftests/fuzz)

# SCALE: the percentage of each count, such as the million records, that is run.
SCALE ?= 100
stress: test-deps
	@PINFOLD_SCALE=$(SCALE) $(RUN_TESTS) $(or $(T),selftests/stress)

test-agents: test-deps
	@$(RUN_TESTS) $(or $(T),selftests/agents)

test-tools: test-deps
	@$(RUN_TESTS) $(or $(T),selftests/tools)

# Named steps reuse the packages and the image that the last run built.
test-packages: lab-deps $(if $(T),,deb)
	@scripts/install-deps image boot-amd64 packages
	@PYTHONPATH=selftests/lab selftests/packages/run $(T)

bench: lab-deps
ifneq ($(filter-out parallel report,$(or $(T),all)),)
	@selftests/bench/run $(filter-out parallel report,$(T))
endif
ifneq ($(filter parallel,$(or $(T),parallel)),)
	@selftests/lab/vm --root -- /opt/pinfold/selftests/bench/parallel.py
endif
ifneq ($(filter report,$(or $(T),report)),)
	@scripts/install-deps build test
	@$(MAKE) -s O=$(O)/bench PREFIX="$(abspath $(O)/bench/prefix)" install-programs >/dev/null
	@selftests/bench/report.py $(O)/bench/prefix/bin/pinfold
endif

demo:
	@selftests/lab/vm $(if $(K),--kernel $(K)) -- /opt/pinfold/selftests/demo/run

lint: lab-deps
	@selftests/lab/inside scripts/lint $(T)

format: lab-deps
	@selftests/lab/inside scripts/lint --format $(T)

lab-deps:
	@scripts/install-deps lab

test-deps:
	@scripts/install-deps build lab test
