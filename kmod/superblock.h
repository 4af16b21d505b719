/* SPDX-License-Identifier: GPL-2.0-only */
/* What the type of a file system says about its files. */
#ifndef PINFOLD_SUPERBLOCK_H
#define PINFOLD_SUPERBLOCK_H

#include <linux/types.h>

struct super_block;

/* Whether writing to the files of @sb changes the kernel's own settings. */
bool pinfold_superblock_is_kernel_interface(const struct super_block *sb);

/* Whether the files of @sb can be reached only through a descriptor. */
bool pinfold_superblock_is_anonymous(const struct super_block *sb);

/* The path that names every mount of this type, such as /proc, or NULL. */
const char *pinfold_superblock_mount_point(const struct super_block *sb);

#endif
