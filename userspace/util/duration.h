/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_UTIL_DURATION_H
#define PINFOLD_UTIL_DURATION_H

#define PINFOLD_DURATION_HINT "a time such as 30s, 10m or 1h30m"

/*
 * Reads one or more whole numbers, each followed by s, m, h or d. Spaces and a plus sign may
 * come first. Returns the sum in seconds, capped at INT_MAX; or -1 for any other text.
 */
int pinfold_duration_parse(const char *text);

#endif
