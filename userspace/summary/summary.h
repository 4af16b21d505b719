/* SPDX-License-Identifier: GPL-2.0-only */
/* The closing summary, which `pinfold run` prints on stderr. After a clean run it is empty. */
#ifndef PINFOLD_SUMMARY_SUMMARY_H
#define PINFOLD_SUMMARY_SUMMARY_H

#include "summary/input.h"

/* Call it once the label has ended and its log is complete. @print_git prints the part on git. */
void pinfold_summary_print(const struct pinfold_summary_input *input, void (*print_git)(void *data),
			   void *data);

#endif
