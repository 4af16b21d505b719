// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/questions.h"

#include <string.h>

#include "kernel/netlink.h"

int pinfold_kernel_supervise(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_SUPERVISE, id, 0);

	return pinfold_netlink_listen(kernel, message, err);
}

int pinfold_kernel_questions(struct pinfold_kernel *kernel, uint64_t id,
			     struct pinfold_batch *batch, struct pinfold_error *err)
{
	return pinfold_kernel_fetch(kernel, PINFOLD_CMD_QUESTIONS, id, 0, batch, err);
}

int pinfold_kernel_seal(struct pinfold_kernel *kernel, uint64_t id, uint64_t question, int fd,
			struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_SEAL, id, 0);

	nla_put_u64(message, PINFOLD_A_SEQ, question);
	nla_put_u32(message, PINFOLD_A_FILE_FD, fd);
	return pinfold_netlink_call(kernel->calls, message, NULL, NULL, err);
}

int pinfold_kernel_answer(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			  enum pinfold_verdict verdict, const char *reason,
			  struct pinfold_error *err)
{
	size_t length = strnlen(reason ?: "", PINFOLD_REASON_MAX);
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_ANSWER, id, length);

	nla_put_u64(message, PINFOLD_A_SEQ, question);
	nla_put_u32(message, PINFOLD_A_VERDICT, verdict);
	if (length)
		nla_put(message, PINFOLD_A_TEXT, length, reason);
	return pinfold_netlink_call(kernel->calls, message, NULL, NULL, err);
}
