// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/link.h"

#include <sys/file.h>
#include <sys/stat.h>

#include "control/request.h"
#include "recorder/confine.h"
#include "recorder/json.h"
#include "rpc/call.h"

static struct pinfold_stream loader = {
	.fd = STDIN_FILENO,
	.limits = { .header = 1 << 20, .data = PINFOLD_REQUEST_MAX, .fds = 1 },
};

static __attribute__((noreturn)) void leave(const struct pinfold_error *err)
{
	exit(err->code == ECONNRESET ? EXIT_SUCCESS : pinfold_error_print(err));
}

json_t *pinfold_link_open(void)
{
	struct pinfold_message welcome __rpc_message = {};
	struct pinfold_error err;

	if (pinfold_confine_process(&loader.fd, &err) ||
	    pinfold_stream_receive(&loader, &welcome, &err))
		leave(&err);
	/* The lock is never released: it goes with the process. */
	if (!welcome.fds.count || flock(pinfold_take_fd(welcome.fds.items), LOCK_EX)) {
		pinfold_error_errno(&err, "can't take the lock");
		leave(&err);
	}
	return pinfold_take(welcome.header);
}

int pinfold_link_call(struct pinfold_link_request request, struct pinfold_message *reply,
		      struct pinfold_error *err)
{
	json_auto_t *header = json_pack("{ss sI sI ss*}", "request", request.name, "id",
					(json_int_t)request.label_id, "number",
					(json_int_t)request.number, "response", request.response);
	struct pinfold_message unwanted __rpc_message = {};
	struct pinfold_buffer data __buffer = {};
	json_auto_t *whole = NULL;

	reply = reply ?: &unwanted;
	for (size_t i = 0; i < ARRAY_SIZE(request.strings) && request.strings[i]; i++)
		pinfold_buffer_add_word(&data, request.strings[i]);
	if (pinfold_rpc_call(&loader,
			     &(struct pinfold_message){ header, data.data, data.length, {} }, reply,
			     err))
		leave(err);
	whole = reply->header;
	reply->header = pinfold_rpc_result(whole, err);
	return reply->header ? 0 : -1;
}

json_t *pinfold_link_file(uint64_t label_id, const char *name, struct pinfold_error *err)
{
	const struct pinfold_link_request request = { .name = "file",
						      .label_id = label_id,
						      .strings = { name } };
	struct pinfold_message reply __rpc_message = {};
	json_t *json;

	if (pinfold_link_call(request, &reply, err))
		return NULL;
	json = pinfold_json_load_bounded(reply.data);
	if (!json)
		pinfold_error_code(err, EINVAL, "the label's %s is missing, too large or not JSON",
				   name);
	return json;
}

int pinfold_link_enter_folder(struct pinfold_error *err)
{
	const struct pinfold_link_request request = { .name = "folder" };
	struct pinfold_message reply __rpc_message = {};
	static struct stat entered;
	struct stat status;

	if (pinfold_link_call(request, &reply, err))
		return -1;
	if (!reply.fds.count || fstat(reply.fds.items[0], &status) || fchdir(reply.fds.items[0]))
		return pinfold_error_errno(err, "can't enter the folder of logs");
	if (!entered.st_mode) {
		if (pinfold_confine_to_folder(reply.fds.items[0], err))
			return -1;
		entered = status;
	}
	if (status.st_dev != entered.st_dev || status.st_ino != entered.st_ino)
		exit(EXIT_SUCCESS);
	return 0;
}
