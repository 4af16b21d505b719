/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads an agent's file of settings. */
#ifndef PINFOLD_CREDENTIALS_SETTINGS_FILE_H
#define PINFOLD_CREDENTIALS_SETTINGS_FILE_H

#include <jansson.h>

/*
 * The file's @path tells its format: TOML, of which only the tables, strings, lists of strings and
 * booleans are read; a ".env"; or JSON. Returns NULL if it isn't that.
 */
json_t *pinfold_settings_parse(const char *path, const char *text);

/* Returns NULL with errno set: to EINVAL if it isn't JSON. */
json_t *pinfold_settings_file_read(const char *path);

#endif
