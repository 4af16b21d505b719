/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a new generation of rules in force: in the kernel, in the proxy and in the supervisor. */
#ifndef PINFOLD_SUPERVISOR_PUBLISHER_H
#define PINFOLD_SUPERVISOR_PUBLISHER_H

#include "survey/generation.h"

/* How a publisher reaches its label. Each function is given the publisher's @data. */
struct pinfold_publisher_ops {
	/* Asks the kernel for the label's state and the number of its generation. */
	int (*get)(void *data, struct pinfold_label_info *info, struct pinfold_error *err);
	/* Has the loader swap in a table, and log a "policy" record with the fields of @about. */
	int (*update)(void *data, const struct pinfold_control_policy *policy, json_t *about,
		      struct pinfold_error *err);
	/* Tells the rest of the supervisor, and the proxy, that @policy is in force. */
	void (*set_policy)(void *data, const struct pinfold_policy *policy);
};

struct pinfold_publisher {
	const struct pinfold_context *context;
	struct pinfold_generation *current;
	struct pinfold_compile_options compile;
	const struct pinfold_publisher_ops *ops;
	void *data;
};

enum pinfold_publish_result {
	PINFOLD_PUBLISH_DONE,
	PINFOLD_PUBLISH_REFUSED, /* nothing has changed */
	PINFOLD_PUBLISH_FLAWED, /* the rules are in force, but a later step of the loader's failed */
};

/*
 * Compiles @next and sends it to the loader. If the kernel takes it, it becomes the current
 * generation and @next is left empty. @change and @reason are for the "policy" record.
 */
enum pinfold_publish_result pinfold_publisher_publish(const struct pinfold_publisher *publisher,
						      struct pinfold_generation *next,
						      const char *change, const char *reason,
						      struct pinfold_error *err);

/*
 * Makes @next current for the supervisor and the proxy, but not for the kernel. If it couldn't be
 * compiled, it takes over the old table, so the current generation always has one.
 */
void pinfold_publisher_adopt(const struct pinfold_publisher *publisher,
			     struct pinfold_generation *next);

#endif
