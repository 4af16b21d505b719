// SPDX-License-Identifier: GPL-2.0-only
#include <linux/dcache.h>

#include "compat.h"
#include "label.h"
#include "name.h"
#include "spelling.h"
#include "superblock.h"

/* Components held on the stack. A deeper path is climbed again for each further batch. */
#define BATCH 32

#define LEADS (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PINNED)
#define GRANTS                                                                         \
	(PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE | PINFOLD_RIGHT_EXEC | PINFOLD_RIGHT_MAP | \
	 PINFOLD_RIGHT_CONNECT)

/* Where a walk down a path has got to. */
struct walk {
	u32 state;
	u32 second; /* see PINFOLD_SECOND_PREFIX */
	const struct dentry *entry; /* NULL until one is passed */
};

/* Only these start out empty. A new mount of proc or sysfs shows the host's objects. */
bool pinfold_name_is_own(const struct pinfold_label *label, const struct super_block *sb)
{
	switch (sb->s_magic) {
	case DEVPTS_SUPER_MAGIC:
	case MQUEUE_MAGIC:
	case RAMFS_MAGIC:
	case TMPFS_MAGIC:
		if (pinfold_label_owning(sb, PINFOLD_OBJECT_CLAIM) == label)
			return true;
	}
	return pinfold_superblock_is_anonymous(sb);
}

static __always_inline const struct pinfold_object *anchor_at(const struct hlist_head *table,
							      const struct dentry *dentry)
{
	return pinfold_object_find(table, d_inode_rcu(dentry), PINFOLD_OBJECT_ANCHOR);
}

/* During a rename d_name.len may not match the text, but the text always ends in a NUL. */
static __always_inline const char *text_of(const struct dentry *dentry)
{
	/* Pairs with the release in __d_alloc(). */
	return (const char *)smp_load_acquire(&dentry->d_name.name);
}

static noinline enum pinfold_place place_of_root(const struct pinfold_policy *policy,
						 const struct dentry *root, struct walk *walk)
{
	const char *mount_point = pinfold_superblock_mount_point(root->d_sb);

	walk->state = pinfold_policy_state(policy, mount_point ?: "");
	walk->second = pinfold_policy_second_state(policy, mount_point ?: "");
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

static void look_for_entry(const struct pinfold_dfa *dfa, struct walk *walk,
			   const struct dentry *dentry)
{
	if (!walk->entry && pinfold_dfa_is_public_entry(dfa, walk->second))
		walk->entry = dentry;
}

static noinline void walk_second(const struct pinfold_dfa *dfa, struct walk *walk,
				 const struct dentry *dentry)
{
	enum pinfold_place known_already;

	walk->second = walk_component(dfa, walk->second, dentry, &known_already);
	look_for_entry(dfa, walk, dentry);
}

static noinline void refill(const struct dentry **batch, const struct dentry *dentry, size_t depth)
{
	for (size_t i = 0; i < depth; i++, dentry = READ_ONCE(dentry->d_parent))
		batch[i % BATCH] = dentry;
}

/* Memory-safe during a rename, but the result is valid only if rename_lock didn't change. */
static __always_inline enum pinfold_place match_once(const struct pinfold_policy *policy,
						     const struct dentry *leaf, bool as_new,
						     struct walk *walk)
{
	const struct hlist_head *table = policy->label->objects.table;
	enum pinfold_place place = PINFOLD_PLACE_ANCHORED;
	const struct dentry *batch[BATCH], *dentry = leaf;
	const struct pinfold_object *anchor;
	size_t depth = 0;
	u32 state;

	*walk = (struct walk){ .second = policy->dead };
	for (anchor = as_new ? NULL : anchor_at(table, leaf); !anchor;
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
		walk->state = pinfold_object_state(anchor, policy);
		walk->second = pinfold_object_second_state(anchor, policy);
	} else {
		place = place_of_root(policy, dentry, walk);
	}
	if (walk->second != policy->dead)
		look_for_entry(&policy->dfa, walk, dentry);

	state = walk->state;
	while (depth--) {
		state = walk_component(&policy->dfa, state, batch[depth % BATCH], &place);
		if (walk->second != policy->dead)
			walk_second(&policy->dfa, walk, batch[depth % BATCH]);
		if (unlikely(depth % BATCH == 0 && depth))
			refill(batch, leaf, depth);
	}
	walk->state = state;
	return place;
}

/* Takes rename_lock, so that a stream of renames can't force endless retries. */
static noinline enum pinfold_place match_locked(const struct pinfold_policy *policy,
						const struct dentry *leaf, bool as_new,
						struct walk *walk)
{
	enum pinfold_place place;

	read_seqlock_excl(&rename_lock);
	place = match_once(policy, leaf, as_new, walk);
	read_sequnlock_excl(&rename_lock);
	return place;
}

static bool is_withheld(const struct pinfold_label *label, const struct dentry *entry,
			const struct dentry *leaf)
{
	const struct inode *inode = d_inode_rcu(entry);

	/* A name that is yet to be made, or else a folder that was removed after the walk. */
	if (!inode)
		return entry != leaf;
	return pinfold_mode_is_private(READ_ONCE(inode->i_mode)) &&
	       !pinfold_object_find(label->objects.table, inode, PINFOLD_OBJECT_MADE);
}

static noinline void judge_entry(const struct pinfold_policy *policy, const struct walk *walk,
				 const struct dentry *leaf, umode_t mode, struct pinfold_name *name)
{
	const struct pinfold_dfa *dfa = &policy->dfa;
	u32 second = S_ISDIR(mode) ? pinfold_dfa_step(dfa, walk->second, '/') : walk->second;

	name->is_entry = walk->entry == leaf;
	name->withheld = is_withheld(policy->label, walk->entry, leaf);
	if (!name->withheld)
		return;
	second = pinfold_dfa_rights(dfa, second);
	/* A table leaves WRITE off a protected name. That must not read as withheld. */
	if (name->rights & PINFOLD_RIGHT_PROTECT)
		name->rights |= PINFOLD_RIGHT_WRITE;
	name->rights = pinfold_rights_withhold(name->rights, second);
}

static __always_inline void match(const struct pinfold_policy *policy, const struct dentry *dentry,
				  umode_t mode, bool as_new, struct pinfold_name *name)
{
	const struct pinfold_dfa *dfa = &policy->dfa;
	unsigned int seq = read_seqbegin(&rename_lock);
	struct walk walk;

	*name = (struct pinfold_name){};
	name->place = match_once(policy, dentry, as_new, &walk);
	if (unlikely(read_seqretry(&rename_lock, seq)))
		name->place = match_locked(policy, dentry, as_new, &walk);

	name->state = walk.state;
	name->rights = pinfold_dfa_rights(dfa, name->state);
	if (S_ISDIR(mode)) {
		name->state = pinfold_dfa_step(dfa, name->state, '/');
		name->rights = pinfold_dfa_rights(dfa, name->state) | (name->rights & LEADS);
	}
	if (walk.entry)
		judge_entry(policy, &walk, dentry, mode, name);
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

void pinfold_name_match_new(const struct pinfold_policy *policy, const struct dentry *dentry,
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
			if (!depth && pinfold_superblock_is_anonymous(dentry->d_sb))
				prepend_string(printer, text);
			return pinfold_superblock_mount_point(dentry->d_sb);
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

	/* Rules match at both ends of a path, so cut out the middle. */
	if (printer.cut) {
		out[scnprintf(out, PINFOLD_PATH_MAX / 2, "%s%s/...", head ?: type,
			      head ? "" : ":")] = '/';
		*record_flags |= PINFOLD_RECORD_TRUNCATED;
	}
	memmove(out, printer.at, end - printer.at);
	return end - printer.at;
}
