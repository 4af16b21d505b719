// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/publisher.h"

#include "util/alloc.h"
#include "util/text.h"

#define CHANGE_BYTES_MAX 1000

void pinfold_publisher_adopt(const struct pinfold_publisher *publisher,
			     struct pinfold_generation *next)
{
	if (!next->table) {
		next->table = pinfold_take(publisher->current->table);
		next->table_size = publisher->current->table_size;
		next->dfa = publisher->current->dfa;
	}
	pinfold_objects_clear(&next->objects);
	pinfold_generation_replace(publisher->current, next);
	publisher->ops->set_policy(publisher->data, &publisher->current->policy);
}

static int send_table(const struct pinfold_publisher *publisher,
		      const struct pinfold_generation *next, const char *change, const char *reason,
		      struct pinfold_error *err)
{
	struct pinfold_control_policy policy __control_policy = pinfold_generation_for_loader(next);
	char *brief __free = pinfold_strndup(change, CHANGE_BYTES_MAX);
	json_auto_t *about = json_pack("{so ss}", "target", pinfold_text_json(brief), "reason",
				       reason);

	return publisher->ops->update(publisher->data, &policy, about, err);
}

enum pinfold_publish_result pinfold_publisher_publish(const struct pinfold_publisher *publisher,
						      struct pinfold_generation *next,
						      const char *change, const char *reason,
						      struct pinfold_error *err)
{
	enum pinfold_publish_result result = PINFOLD_PUBLISH_DONE;
	struct pinfold_label_info before, after;
	struct pinfold_error ignored;

	if (pinfold_generation_compile(next, publisher->context, &publisher->compile, err) ||
	    publisher->ops->get(publisher->data, &before, err))
		return PINFOLD_PUBLISH_REFUSED;
	/* The loader can fail after it has swapped the table, so ask the kernel what happened. */
	if (send_table(publisher, next, change, reason, err)) {
		if (publisher->ops->get(publisher->data, &after, &ignored) ||
		    after.generation == before.generation)
			return PINFOLD_PUBLISH_REFUSED;
		result = PINFOLD_PUBLISH_FLAWED;
	}
	pinfold_publisher_adopt(publisher, next);
	return result;
}
