/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Questions to a label's supervisor. The asking call is restarted until it finds
 * the answer, so a question is known by its thread and by what it asks.
 */
#ifndef PINFOLD_ASK_H
#define PINFOLD_ASK_H

#include <linux/list.h>
#include <linux/workqueue.h>

#include "listener.h"

struct inode;
struct pinfold_label;
struct pinfold_policy;
struct pinfold_request;

enum pinfold_answer {
	PINFOLD_ANSWER_PENDING,
	PINFOLD_ANSWER_YES,
	PINFOLD_ANSWER_NO,
	PINFOLD_ANSWER_NONE, /* nobody could be asked */
	PINFOLD_ANSWER_LATE,
};

struct pinfold_ask {
	spinlock_t lock; /* guards the next three, and the questions; task context only */
	struct list_head questions;
	unsigned int count;
	u64 last_id;
	struct pinfold_listener supervisor;
	struct work_struct wake;
};

void pinfold_ask_init(struct pinfold_label *label);
void pinfold_ask_destroy(struct pinfold_label *label);

/* Asks, or collects the answer. The caller frees *@reason, which may stay NULL. */
enum pinfold_answer pinfold_ask_poll(const struct pinfold_policy *policy,
				     const struct pinfold_request *request, char **reason);

/*
 * Says that the current thread's call has found the file that it may have asked to
 * create. Its next call then asks afresh. The supervisor can still answer.
 */
void pinfold_ask_forget_creation(struct pinfold_label *label);

/* Hands out the questions that are new, and returns the bytes that they fill. */
size_t pinfold_ask_fetch(struct pinfold_label *label, void *batch, size_t size);
int pinfold_ask_seal(struct pinfold_label *label, u64 id, struct inode *inode);
/* Takes over @reason. */
int pinfold_ask_answer(struct pinfold_label *label, u64 id, bool yes, char *reason);

#endif
