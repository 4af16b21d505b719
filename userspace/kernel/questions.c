// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/questions.h"

#include <string.h>

#include "kernel/netlink.h"

int pinfold_kernel_supervise(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_SUPERVISE, id, 0);

	return pinfold_netlink_listen(kernel, message, err);
}

struct fetched {
	struct pinfold_batch *batch;
	struct pinfold_unfinished *unfinished;
};

/* nla_memcpy() takes a missing attribute for an empty one. */
static void read_questions(struct nlattr **attributes, void *data)
{
	const struct fetched *fetched = data;
	struct pinfold_unfinished *unfinished = fetched->unfinished;

	fetched->batch->size = nla_memcpy((char *)fetched->batch->data,
					  attributes[PINFOLD_A_RECORDS], PINFOLD_BATCH_MAX);
	unfinished->count = nla_memcpy(unfinished->ids, attributes[PINFOLD_A_UNFINISHED],
				       sizeof(unfinished->ids)) /
			    sizeof(*unfinished->ids);
}

int pinfold_kernel_questions(struct pinfold_kernel *kernel, uint64_t id,
			     struct pinfold_batch *batch, struct pinfold_unfinished *unfinished,
			     struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_QUESTIONS, id, 0);

	*batch = (struct pinfold_batch){ .data = kernel->batch };
	return pinfold_netlink_call(kernel->calls, message, read_questions,
				    &(struct fetched){ batch, unfinished }, err);
}

int pinfold_kernel_seal(struct pinfold_kernel *kernel, uint64_t id, uint64_t question, int fd,
			struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_SEAL, id, 0);

	nla_put_u64(message, PINFOLD_A_SEQ, question);
	nla_put_u32(message, PINFOLD_A_FILE_FD, fd);
	return pinfold_netlink_call(kernel->calls, message, NULL, NULL, err);
}

static void read_id(struct nlattr **attributes, void *id)
{
	nla_memcpy(id, attributes[PINFOLD_A_ID], sizeof(uint64_t));
}

/* Sends a command about one file. An @id of 0 is left out. @holder may be NULL. */
static int call_on_file(struct pinfold_kernel *kernel, enum pinfold_command command, uint64_t id,
			int fd, uint64_t *holder, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, command, id, 0);

	nla_put_u32(message, PINFOLD_A_FILE_FD, fd);
	return pinfold_netlink_call(kernel->calls, message, holder ? read_id : NULL, holder, err);
}

int pinfold_kernel_writers(struct pinfold_kernel *kernel, uint64_t id, int fd,
			   struct pinfold_error *err)
{
	return call_on_file(kernel, PINFOLD_CMD_WRITERS, id, fd, NULL, err);
}

int pinfold_kernel_hold(struct pinfold_kernel *kernel, uint64_t id, int fd,
			struct pinfold_error *err)
{
	return call_on_file(kernel, PINFOLD_CMD_HOLD, id, fd, NULL, err);
}

int pinfold_kernel_inspect(struct pinfold_kernel *kernel, int fd, uint64_t *id,
			   struct pinfold_error *err)
{
	*id = 0;
	return call_on_file(kernel, PINFOLD_CMD_INSPECT, 0, fd, id, err) && err->code != ENOENT ?
		       -1 :
		       0;
}

int pinfold_kernel_release(struct pinfold_kernel *kernel, int fd, struct pinfold_error *err)
{
	return call_on_file(kernel, PINFOLD_CMD_RELEASE, 0, fd, NULL, err);
}

int pinfold_kernel_reply(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			 const struct pinfold_answer *answer, struct pinfold_error *err)
{
	size_t length = strnlen(answer->reason ?: "", PINFOLD_REASON_MAX);
	size_t siblings = answer->sibling_count * sizeof(*answer->siblings);
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_ANSWER, id,
							 length + siblings);

	nla_put_u64(message, PINFOLD_A_SEQ, question);
	nla_put_u32(message, PINFOLD_A_VERDICT, answer->verdict);
	if (length)
		nla_put(message, PINFOLD_A_TEXT, length, answer->reason);
	if (siblings)
		nla_put(message, PINFOLD_A_SIBLINGS, siblings, answer->siblings);
	if (answer->burst)
		nla_put_flag(message, PINFOLD_A_BURST);
	return pinfold_netlink_call(kernel->calls, message, NULL, NULL, err);
}

int pinfold_kernel_answer(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			  enum pinfold_verdict verdict, const char *reason,
			  struct pinfold_error *err)
{
	return pinfold_kernel_reply(kernel, id, question,
				    &(struct pinfold_answer){ verdict, .reason = reason }, err);
}
