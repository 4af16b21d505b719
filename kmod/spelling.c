// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ctype.h>
#include <linux/unicode.h>

#include "spelling.h"

/* The two parts of a short name on FAT. */
#define BASE_MAX      8
#define EXTENSION_MAX 3

/* FAT drops the dots at the end of a name. */
size_t pinfold_spelling_length(const struct super_block *sb, const char *text)
{
	size_t len = strlen(text);

	while (pinfold_spelling_is_fat(sb) && len && text[len - 1] == '.')
		len--;
	return len;
}

static bool is_in_casefolded_folder(const struct dentry *dentry)
{
	const struct inode *dir = d_inode_rcu(READ_ONCE(dentry->d_parent));

	return dir && IS_CASEFOLDED(dir);
}

/* Other file systems that ignore case compare names by a method of their own. */
bool pinfold_spelling_ignores_case(const struct dentry *dentry)
{
	if (pinfold_spelling_is_unicode(dentry->d_sb))
		return is_in_casefolded_folder(dentry);
	return READ_ONCE(dentry->d_flags) & DCACHE_OP_COMPARE;
}

/*
 * vfat gives each long name a short alias, such as ENVRC~1 for .envrc. Only the
 * disk says which name an alias stands for, and a hook can't read it.
 */
static bool may_be_alias(const struct super_block *sb, const char *name, size_t len)
{
	const char *dot = memchr(name, '.', len);
	size_t base = dot ? dot - name : len, tail = base;

	/* Under uni_xlate, ":002e" is a dot. Otherwise no name has a colon. */
	if (memchr(name, ':', len))
		return true;
	/* Mounted as msdos, it cuts a name that is too long, or at its second dot. */
	if (base > BASE_MAX || len - base > 1 + EXTENSION_MAX ||
	    (dot && memchr(dot + 1, '.', len - base - 1)))
		return !strcmp(sb->s_type->name, "msdos");
	while (tail && isdigit(name[tail - 1]))
		tail--;
	return tail && tail < base && name[tail - 1] == '~';
}

#if IS_ENABLED(CONFIG_UNICODE)
/* What one character folds to is far shorter, if it is ASCII. */
#define FOLDED_MAX 16

static bool is_ascii(const char *text)
{
	while (*text && isascii(*text))
		text++;
	return !*text;
}

/*
 * Restrictions match ASCII letters in either case. A casefolded folder also takes
 * other characters for them, such as the Kelvin sign, so match what it makes of those.
 */
static u32 walk_folded(const struct pinfold_dfa *dfa, u32 state, const struct dentry *dentry,
		       const char *text)
{
	char copy[NAME_MAX + 1], folded[FOLDED_MAX];
	struct qstr one;

	if (!is_in_casefolded_folder(dentry))
		return pinfold_dfa_walk(dfa, state, text);
	strscpy(copy, text, sizeof(copy));
	for (one.name = copy; *one.name; one.name += one.len) {
		one.len = 1;
		while (!isascii(*one.name) && (one.name[one.len] & 0xc0) == 0x80)
			one.len++;
		if (one.len > 1 &&
		    utf8_casefold(dentry->d_sb->s_encoding, &one, folded, sizeof(folded)) >= 0 &&
		    is_ascii(folded)) {
			state = pinfold_dfa_walk(dfa, state, folded);
			continue;
		}
		for (size_t i = 0; i < one.len; i++)
			state = pinfold_dfa_step(dfa, state, one.name[i]);
	}
	return state;
}
#endif

bool pinfold_spelling_walk(const struct pinfold_dfa *dfa, u32 *state, const struct dentry *dentry,
			   const char *text)
{
	const struct super_block *sb = dentry->d_sb;
	size_t len;

#if IS_ENABLED(CONFIG_UNICODE)
	if (sb->s_encoding) {
		*state = walk_folded(dfa, *state, dentry, text);
		return true;
	}
#endif
	len = pinfold_spelling_length(sb, text);
	for (size_t i = 0; i < len; i++)
		*state = pinfold_dfa_step(dfa, *state, text[i]);
	return sb->s_magic != MSDOS_SUPER_MAGIC || !may_be_alias(sb, text, len);
}
