// SPDX-License-Identifier: GPL-2.0-only
#include <linux/dcache.h>

#include "compat.h"
#include "label.h"
#include "name.h"
#include "spelling.h"

/* Components held on the stack. A deeper path is climbed again for each further batch. */
#define BATCH 32

#define LEADS (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PINNED)
#define GRANTS                                                                         \
	(PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE | PINFOLD_RIGHT_EXEC | PINFOLD_RIGHT_MAP | \
	 PINFOLD_RIGHT_CONNECT)

bool pinfold_name_is_anonymous(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case ANON_INODE_FS_MAGIC:
	case DMA_BUF_MAGIC:
	case NSFS_MAGIC:
	case PID_FS_MAGIC:
	case PIPEFS_MAGIC:
	case SECRETMEM_MAGIC:
	case SOCKFS_MAGIC:
		return true;
	case HUGETLBFS_MAGIC:
	case TMPFS_MAGIC:
		return sb->s_flags & SB_KERNMOUNT;
	}
	return false;
}

/* A fresh mount of any other kind shows things that the label didn't put there. */
bool pinfold_name_is_own(const struct pinfold_label *label, const struct super_block *sb)
{
	switch (sb->s_magic) {
	case DEVPTS_SUPER_MAGIC:
	case MQUEUE_MAGIC:
	case RAMFS_MAGIC:
	case TMPFS_MAGIC:
		if (pinfold_object_owner(sb, PINFOLD_OBJECT_CLAIM) == label)
			return true;
	}
	return pinfold_name_is_anonymous(sb);
}

static const char *usual_mount_point(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case PROC_SUPER_MAGIC:
		return "/proc";
	case SYSFS_MAGIC:
		return "/sys";
	case CGROUP2_SUPER_MAGIC:
		return "/sys/fs/cgroup";
	case DEVPTS_SUPER_MAGIC:
		return "/dev/pts";
	case MQUEUE_MAGIC:
		return "/dev/mqueue";
	}
	return NULL;
}

static __always_inline const struct pinfold_object *anchor_at(const struct hlist_head *table,
							      const struct dentry *dentry)
{
	return pinfold_object_find(table, d_inode_rcu(dentry), PINFOLD_OBJECT_ANCHOR);
}

/* Always ends in a NUL, even halfway through a rename, which its length can't promise. */
static __always_inline const char *text_of(const struct dentry *dentry)
{
	/* Pairs with the release in __d_alloc(). */
	return (const char *)smp_load_acquire(&dentry->d_name.name);
}

static noinline enum pinfold_place place_of_root(const struct pinfold_policy *policy,
						 const struct dentry *root, u32 *state)
{
	const char *mount_point = usual_mount_point(root->d_sb);

	*state = pinfold_policy_state(policy, mount_point ?: "");
	if (pinfold_name_is_own(policy->label, root->d_sb))
		return PINFOLD_PLACE_OWN;
	if (READ_ONCE(root->d_flags) & DCACHE_DISCONNECTED)
		return PINFOLD_PLACE_UNNAMED;
	return mount_point ? PINFOLD_PLACE_ANCHORED : PINFOLD_PLACE_ADRIFT;
}

static __always_inline u32 walk_component(const struct pinfold_dfa *dfa, u32 state,
					  const struct dentry *dentry, enum pinfold_place *place)
{
	state = pinfold_dfa_step(dfa, state, '/');
	if (likely(!pinfold_spelling_varies(dentry->d_sb)))
		return pinfold_dfa_walk(dfa, state, text_of(dentry));
	if (!pinfold_spelling_walk(dfa, &state, dentry, text_of(dentry)))
		*place = PINFOLD_PLACE_UNNAMED;
	return state;
}

static noinline void refill(const struct dentry **batch, const struct dentry *dentry, size_t depth)
{
	for (size_t i = 0; i < depth; i++, dentry = READ_ONCE(dentry->d_parent))
		batch[i % BATCH] = dentry;
}

/* Safe against a rename, but right only if there was none. */
static __always_inline enum pinfold_place match_once(const struct pinfold_policy *policy,
						     const struct dentry *leaf, bool slot,
						     u32 *result)
{
	const struct hlist_head *table = policy->label->objects.table;
	enum pinfold_place place = PINFOLD_PLACE_ANCHORED;
	const struct dentry *batch[BATCH], *dentry = leaf;
	const struct pinfold_object *anchor;
	size_t depth = 0;
	u32 state;

	for (anchor = slot ? NULL : anchor_at(table, leaf); !anchor;
	     anchor = anchor_at(table, dentry)) {
		const struct dentry *parent = READ_ONCE(dentry->d_parent);

		if (unlikely(parent == dentry))
			break;
		if (unlikely(depth == PINFOLD_DEPTH_MAX))
			return pinfold_name_is_own(policy->label, leaf->d_sb) ?
				       PINFOLD_PLACE_OWN :
				       PINFOLD_PLACE_UNNAMED;
		batch[depth++ % BATCH] = dentry;
		dentry = parent;
	}
	if (likely(anchor)) {
		state = pinfold_object_state(anchor, policy);
	} else {
		place = place_of_root(policy, dentry, result);
		state = *result;
	}

	while (depth--) {
		state = walk_component(&policy->dfa, state, batch[depth % BATCH], &place);
		if (unlikely(depth % BATCH == 0 && depth))
			refill(batch, leaf, depth);
	}
	*result = state;
	return place;
}

/* Holding renames off ends the race, however fast they come. */
static noinline enum pinfold_place match_locked(const struct pinfold_policy *policy,
						const struct dentry *leaf, bool slot, u32 *result)
{
	enum pinfold_place place;

	read_seqlock_excl(&rename_lock);
	place = match_once(policy, leaf, slot, result);
	read_sequnlock_excl(&rename_lock);
	return place;
}

static __always_inline void match(const struct pinfold_policy *policy, const struct dentry *dentry,
				  umode_t mode, bool slot, struct pinfold_name *name)
{
	const struct pinfold_dfa *dfa = &policy->dfa;
	unsigned int seq = read_seqbegin(&rename_lock);

	name->state = 0;
	name->place = match_once(policy, dentry, slot, &name->state);
	if (unlikely(read_seqretry(&rename_lock, seq)))
		name->place = match_locked(policy, dentry, slot, &name->state);

	name->rights = dfa->rights[name->state];
	if (S_ISDIR(mode)) {
		name->state = pinfold_dfa_step(dfa, name->state, '/');
		name->rights = dfa->rights[name->state] | (name->rights & LEADS);
	}
	if (unlikely(name->rights & PINFOLD_RIGHT_CASELESS) &&
	    pinfold_spelling_ignores_case(dentry))
		name->rights |= PINFOLD_RIGHT_PROTECT;
	if (likely(name->place == PINFOLD_PLACE_ANCHORED))
		return;
	if (name->place == PINFOLD_PLACE_OWN)
		name->rights = PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE;
	else
		name->rights &= ~GRANTS;
}

void pinfold_name_match(const struct pinfold_policy *policy, const struct dentry *dentry,
			umode_t mode, struct pinfold_name *name)
{
	match(policy, dentry, mode, false, name);
}

void pinfold_name_match_slot(const struct pinfold_policy *policy, const struct dentry *dentry,
			     umode_t mode, struct pinfold_name *name)
{
	match(policy, dentry, mode, true, name);
}

/* A path, written backwards from the end of a buffer of PINFOLD_PATH_MAX bytes. */
struct printer {
	char *start;
	char *at;
	bool cut;
};

static void prepend(struct printer *printer, const char *text, size_t len)
{
	size_t room = printer->at - printer->start;

	if (len > room) {
		text += len - room;
		len = room;
		printer->cut = true;
	}
	printer->at -= len;
	memcpy(printer->at, text, len);
}

static void prepend_string(struct printer *printer, const char *text)
{
	prepend(printer, text, strlen(text));
}

/* Returns the anchor's path, or NULL if there is none. */
static const char *print_components(const struct pinfold_policy *policy,
				    const struct dentry *dentry, struct printer *printer)
{
	for (size_t depth = 0; depth <= PINFOLD_DEPTH_MAX; depth++) {
		const struct pinfold_object *anchor = anchor_at(policy->label->objects.table,
								dentry);
		const struct dentry *parent = READ_ONCE(dentry->d_parent);
		const char *text = text_of(dentry);

		if (anchor)
			return anchor->path;
		if (parent == dentry) {
			if (!depth && pinfold_name_is_anonymous(dentry->d_sb))
				prepend_string(printer, text);
			return usual_mount_point(dentry->d_sb);
		}
		prepend(printer, text, pinfold_spelling_length(dentry->d_sb, text));
		prepend(printer, "/", 1);
		dentry = parent;
	}
	return NULL;
}

size_t pinfold_name_print(const struct pinfold_policy *policy, const struct dentry *dentry,
			  char *out, u16 *record_flags)
{
	const char *type = dentry->d_sb->s_type->name, *head;
	char *end = out + PINFOLD_PATH_MAX;
	struct printer printer = { .start = out, .at = end };
	unsigned int seq = read_seqbegin(&rename_lock);

	head = print_components(policy, dentry, &printer);
	if (read_seqretry(&rename_lock, seq)) {
		printer = (struct printer){ .start = out, .at = end };
		read_seqlock_excl(&rename_lock);
		head = print_components(policy, dentry, &printer);
		read_sequnlock_excl(&rename_lock);
	}

	if (printer.at == end && !(head && *head))
		prepend(&printer, "/", 1);
	if (!head)
		prepend(&printer, ":", 1);
	prepend_string(&printer, head ?: type);

	/* Rules match at both ends of a path, so it is the middle that goes. */
	if (printer.cut) {
		out[scnprintf(out, PINFOLD_PATH_MAX / 2, "%s%s/...", head ?: type,
			      head ? "" : ":")] = '/';
		*record_flags |= PINFOLD_RECORD_TRUNCATED;
	}
	memmove(out, printer.at, end - printer.at);
	return end - printer.at;
}
