# SPDX-License-Identifier: GPL-2.0-only
CFLAGS = -Wall -Wextra

roman: roman.c

# Each line of cases.txt is an argument and its result.
.PHONY: check
check: roman
	./roman $$(cut -d' ' -f1 cases.txt) | paste -d' ' cases.txt - | \
		awk '{ print ($$2 == $$3 ? "ok  " : "FAIL"), $$1, $$3; bad += $$2 != $$3 } END { exit bad }'
.SILENT: check
