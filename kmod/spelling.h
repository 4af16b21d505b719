/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some file systems take several spellings for one name, and a dentry has
 * whichever it was looked up by. Everything here needs rcu_read_lock().
 */
#ifndef PINFOLD_SPELLING_H
#define PINFOLD_SPELLING_H

#include <linux/fs.h>
#include <linux/magic.h>

#include "dfa.h"

static inline bool pinfold_spelling_is_fat(const struct super_block *sb)
{
	return sb->s_magic == MSDOS_SUPER_MAGIC || sb->s_magic == EXFAT_SUPER_MAGIC;
}

static inline bool pinfold_spelling_is_unicode(const struct super_block *sb)
{
#if IS_ENABLED(CONFIG_UNICODE)
	return sb->s_encoding;
#else
	return false;
#endif
}

/* Whether names on @sb must be matched with pinfold_spelling_walk(). */
static inline bool pinfold_spelling_varies(const struct super_block *sb)
{
	return pinfold_spelling_is_unicode(sb) || pinfold_spelling_is_fat(sb);
}

/*
 * Advances @state by what the file system makes of @text, the name of @dentry.
 * Returns false if @text may stand for a name that can't be told from it.
 */
bool pinfold_spelling_walk(const struct pinfold_dfa *dfa, u32 *state, const struct dentry *dentry,
			   const char *text);

/* The length of @text, without an ending that the file system ignores. */
size_t pinfold_spelling_length(const struct super_block *sb, const char *text);

/* Whether the folder that holds @dentry takes a name in any letter case. */
bool pinfold_spelling_ignores_case(const struct dentry *dentry);

#endif
