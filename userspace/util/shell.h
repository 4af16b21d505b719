/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Splits the text of a script for sh, bash, zsh or fish into commands and words.
 * Only an array runs past the end of a line, so syntax that isn't understood
 * hides nothing on later lines.
 */
#ifndef PINFOLD_UTIL_SHELL_H
#define PINFOLD_UTIL_SHELL_H

#include "util/strv.h"

/* Puts the words of the next command, with their quotes, in @words. False at the end. */
bool pinfold_shell_next_command(const char **cursor, struct pinfold_strv *words);

/* Steps over one character, escape, quoted string, or group in brackets or backquotes. */
const char *pinfold_shell_skip(const char *text);

/* Returns a copy of what is inside the string or group at @text. */
char *pinfold_shell_inside(const char *text);

#endif
