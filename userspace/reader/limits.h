/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Limits on the size of a policy. */
#ifndef PINFOLD_READER_LIMITS_H
#define PINFOLD_READER_LIMITS_H

#define PINFOLD_POLICY_BYTES_MAX    (1 << 20) /* of one file */
#define PINFOLD_POLICY_DEPTH_MAX    16 /* of lists and maps, and of extends */
#define PINFOLD_POLICY_FILES_MAX    128
#define PINFOLD_POLICY_PATTERNS_MAX 20000 /* with braces and aliases expanded */

#endif
