/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A failure, as one line that a user can act on. */
#ifndef PINFOLD_UTIL_ERROR_H
#define PINFOLD_UTIL_ERROR_H

#include <errno.h>

#include "util/macros.h"

struct pinfold_error {
	int code; /* an errno, or 0 where no system call is behind it */
	char text[1024];
};

/* Each returns -1. The arguments may include err->text, to put a context before it. */
int pinfold_error_code(struct pinfold_error *err, int code, const char *format, ...) __printf(3, 4);
#define pinfold_error_set(err, ...) pinfold_error_code(err, 0, __VA_ARGS__)
/* Takes errno as the code, and appends ": " and its description. */
#define pinfold_error_errno(err, format, ...) \
	pinfold_error_code(err, errno, format ": %m", ##__VA_ARGS__)

/* Prints "PROGRAM: TEXT" on stderr, escaped for a terminal. */
void pinfold_warn(const char *format, ...) __printf(1, 2);
/* Prints likewise and returns EXIT_FAILURE. */
int pinfold_error_print(const struct pinfold_error *err);

#endif
