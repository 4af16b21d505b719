/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads YAML files of detections into the JSON that a detector takes. Only `pinfold` runs this. */
#ifndef PINFOLD_DETECT_READ_H
#define PINFOLD_DETECT_READ_H

#include <jansson.h>

#include "util/error.h"

/*
 * Merges the shipped file, the administrator's and the one in @user_dir, which may be NULL, into
 * "detections" of @start, the fields of a "start" record. Its "mode" and "respond" decide which
 * responses are reduced to an alert.
 */
int pinfold_detections_read(json_t *start, const char *user_dir, struct pinfold_error *err);

#endif
