// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/item.h"

#include <stdlib.h>

#include "util/alloc.h"

const char *pinfold_review_kind_name(enum pinfold_review_kind kind)
{
	static const char *const names[] = {
		[PINFOLD_REVIEW_NEW] = "new",	      [PINFOLD_REVIEW_CHANGED] = "changed",
		[PINFOLD_REVIEW_DELETED] = "deleted", [PINFOLD_REVIEW_LINK] = "link",
		[PINFOLD_REVIEW_HIDDEN] = "hidden",   [PINFOLD_REVIEW_LOST] = "lost",
	};

	return names[kind];
}

struct pinfold_review_item *pinfold_review_items_add(struct pinfold_review_items *list,
						     enum pinfold_review_kind kind,
						     const char *path, const char *reason)
{
	struct pinfold_review_item *item = pinfold_append(list->items, list->count);

	item->kind = kind;
	item->path = pinfold_strdup(path);
	item->reason = pinfold_strdup(reason);
	return item;
}

void pinfold_review_items_clear(struct pinfold_review_items *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].path);
		free(list->items[i].reason);
		free(list->items[i].destination);
		free(list->items[i].ref);
	}
	free(list->items);
	*list = (struct pinfold_review_items){};
}
