# SPDX-License-Identifier: GPL-2.0-or-later

# The assembler includes these, so the compiler doesn't list them.
$(call objects,userspace/report/page.c): $(wildcard userspace/report/page.*)
