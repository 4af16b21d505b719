// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/inodes.h"

#include <search.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "versions/contents.h"

/* A file's times are only as fine as the kernel's tick. */
#define TICK_NS (20 * 1000 * 1000)

static int by_number(const void *a, const void *b)
{
	const struct pinfold_inode *left = a, *right = b;

	return pinfold_compare(left->status.inode, right->status.inode);
}

static void free_list(void *data)
{
	for (struct pinfold_inode *inode = data, *next; inode; inode = next) {
		next = inode->next;
		pinfold_strv_clear(&inode->names);
		free(inode);
	}
}

void pinfold_inodes_clear(struct pinfold_inodes *inodes)
{
	tdestroy(pinfold_take(inodes->by_number), free_list);
}

struct pinfold_inode *pinfold_inodes_find(const struct pinfold_inodes *inodes, uint64_t inode)
{
	struct pinfold_inode **found = tfind(&(struct pinfold_inode){ .status.inode = inode },
					     &inodes->by_number, by_number);

	return found ? *found : NULL;
}

static struct pinfold_inode *find(const struct pinfold_inodes *inodes,
				  const struct pinfold_status *status)
{
	struct pinfold_inode *inode = pinfold_inodes_find(inodes, status->inode);

	while (inode && !pinfold_status_same_inode(&inode->status, status))
		inode = inode->next;
	return inode;
}

static struct pinfold_inode *get(struct pinfold_inodes *inodes, const struct pinfold_status *status)
{
	struct pinfold_inode *inode = find(inodes, status), **first;

	if (inode)
		return inode;
	inode = pinfold_alloc(1, sizeof(*inode));
	inode->status = *status;
	inode->status.content = 0;
	first = pinfold_must(tsearch(inode, &inodes->by_number, by_number));
	if (*first != inode) {
		inode->next = *first;
		*first = inode;
	}
	return inode;
}

void pinfold_inodes_add_name(struct pinfold_inodes *inodes, const struct pinfold_status *status,
			     const char *path)
{
	pinfold_strv_add_unique(&get(inodes, status)->names, path);
}

void pinfold_inodes_add_link(struct pinfold_inodes *inodes, const struct pinfold_status *status,
			     const char *path)
{
	get(inodes, status)->was_alone |= status->links == 1;
	pinfold_inodes_add_name(inodes, status, path);
}

/* Returns the state of the content that stands for the bytes that @inode has @now. */
static enum pinfold_content_state state_of(const struct pinfold_inodes *inodes,
					   const struct pinfold_inode *inode,
					   const struct pinfold_status *now)
{
	enum pinfold_content_state state;

	if (!inode || !inode->status.content)
		return PINFOLD_CONTENT_GONE;
	state = inodes->store->contents[inode->status.content].state;
	if (state == PINFOLD_CONTENT_COPIED &&
	    !(inode->ctime_was_old && inode->status.ctime == now->ctime))
		return PINFOLD_CONTENT_GONE;
	return state;
}

static void remember(struct pinfold_inode *inode, const struct pinfold_status *now, uint64_t number)
{
	inode->status = *now;
	inode->status.content = number;
	inode->ctime_was_old = now->ctime < (int64_t)pinfold_clock_wall_ns() - TICK_NS;
}

uint64_t pinfold_inodes_number(struct pinfold_inodes *inodes, const struct pinfold_status *status)
{
	struct pinfold_inode *inode = get(inodes, status);

	if (state_of(inodes, inode, status) == PINFOLD_CONTENT_GONE)
		remember(inode, status, pinfold_run_store_number(inodes->store));
	return inode->status.content;
}

int pinfold_inodes_secure(struct pinfold_inodes *inodes, struct pinfold_source_file file,
			  enum pinfold_need need, uint64_t *linked, struct pinfold_error *why)
{
	struct pinfold_inode *inode = find(inodes, file.status);
	enum pinfold_content_state state = state_of(inodes, inode, file.status);
	const struct pinfold_stored_content *content;
	uint64_t number;

	if (need == PINFOLD_NEED_NOTHING ||
	    state >= (need == PINFOLD_NEED_LINK ? PINFOLD_CONTENT_LINKED : PINFOLD_CONTENT_COPIED))
		return 0;
	number = inode->status.content;
	content = &inodes->store->contents[number];
	remember(inode, file.status, number);
	/*
	 * Undo may write into a file that has other names, and would change a linked middle
	 * version.
	 */
	if (!content->first && file.status->links > 1)
		need = PINFOLD_NEED_COPY;
	if (pinfold_run_store_take(inodes->store, number, file, need == PINFOLD_NEED_LINK, why))
		return -1;
	if (content->state == PINFOLD_CONTENT_LINKED)
		*linked = number;
	return 0;
}

struct pinfold_status pinfold_inodes_linked(const struct pinfold_inodes *inodes, uint64_t number)
{
	for (const struct pinfold_inode *inode = pinfold_inodes_find(inodes, number); inode;
	     inode = inode->next)
		if (state_of(inodes, inode, &inode->status) == PINFOLD_CONTENT_LINKED)
			return pinfold_content_look(inodes->store->run, inode->status.content);
	return (struct pinfold_status){};
}

int pinfold_inodes_detach(struct pinfold_inodes *inodes, uint64_t number, struct pinfold_error *why)
{
	for (struct pinfold_inode *inode = pinfold_inodes_find(inodes, number); inode;
	     inode = inode->next) {
		struct pinfold_source_file file = { .folder = -1, .status = &inode->status };

		if (state_of(inodes, inode, &inode->status) != PINFOLD_CONTENT_LINKED)
			continue;
		inode->ctime_was_old = false;
		if (pinfold_run_store_take(inodes->store, inode->status.content, file, false, why))
			return -1;
	}
	return 0;
}
