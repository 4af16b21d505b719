/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns files of detections into the JSON that a detector takes. Never runs in the daemon. */
#ifndef PINFOLD_DETECT_READ_H
#define PINFOLD_DETECT_READ_H

#include <jansson.h>

#include "util/error.h"

/*
 * Adds up the shipped file, the administrator's and the one in @user_dir, which may be NULL.
 * Sets "detections" among the fields of a "start" record, which decide what responses hold.
 */
int pinfold_detections_read(json_t *start, const char *user_dir, struct pinfold_error *err);

#endif
