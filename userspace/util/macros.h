/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_UTIL_MACROS_H
#define PINFOLD_UTIL_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define __printf(string, first) __attribute__((format(printf, string, first)))
#define __maybe_unused __attribute__((unused))

#endif
