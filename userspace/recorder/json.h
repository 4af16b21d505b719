/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_RECORDER_JSON_H
#define PINFOLD_RECORDER_JSON_H

#include <jansson.h>

/* Parses JSON from the owner. Returns NULL if it is malformed, or would take too much memory. */
json_t *pinfold_json_load_bounded(const char *text);

#endif
