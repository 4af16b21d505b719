/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads an agent's file of settings. */
#ifndef PINFOLD_SURVEY_SETTINGS_FILE_H
#define PINFOLD_SURVEY_SETTINGS_FILE_H

#include <jansson.h>

/*
 * Returns NULL with errno set: to EINVAL if it isn't JSON. Of a file whose name ends in ".toml",
 * only the tables, strings, lists of strings and booleans are read.
 */
json_t *pinfold_settings_file_read(const char *path);

#endif
