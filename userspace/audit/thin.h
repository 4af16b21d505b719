/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Thins a rotated file: drops its routine records, and keeps its denials, its
 * alerts, its reads of watched files and what was done to the label.
 *
 * A label can make denials as fast as routine records. So once its thinned files
 * have reached a limit, later ones keep only a few denials of each rule and op.
 */
#ifndef PINFOLD_AUDIT_THIN_H
#define PINFOLD_AUDIT_THIN_H

#include <sys/types.h>

#include "util/error.h"

/*
 * Thins the oldest file that is still whole, of the log at @path. It spares the
 * first, and the @spared latest ones. Returns 1 if there was such a file, 0, or -1.
 */
int pinfold_thin_oldest(const char *path, size_t spared, off_t limit, struct pinfold_error *err);

#endif
