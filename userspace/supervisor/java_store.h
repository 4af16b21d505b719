/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Java takes its roots only from a key store. OpenSSL before 3.2 can't write one that it trusts. */
#ifndef PINFOLD_SUPERVISOR_JAVA_STORE_H
#define PINFOLD_SUPERVISOR_JAVA_STORE_H

#include "util/buffer.h"

/* Appends a store in the JKS format, with each certificate in the text @pem. */
void pinfold_java_store_make(const char *pem, struct pinfold_buffer *out);

#endif
