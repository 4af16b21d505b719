// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/page.h"

#define EMBED(suffix)                                         \
	__asm__(".pushsection .rodata\n"                      \
		".global pinfold_page_" suffix "\n"           \
		"pinfold_page_" suffix ":\n"                  \
		".incbin \"userspace/report/page." suffix "\"\n" \
		".byte 0\n"                                   \
		".popsection")

EMBED("html");
EMBED("css");
EMBED("js");
