// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/supervisor.h"

#include "rpc/call.h"
#include "supervisor/process_state.h"
#include "supervisor/request_socket.h"
#include "util/json.h"
#include "util/text.h"

#define REPLY_MAX (16 << 20)

/* Anyone can bind an abstract name once the run has gone, so check who is listening. */
static int connect_to(const char *address, uid_t owner)
{
	int fd __close = pinfold_rpc_connect(address, 0);

	if (fd < 0)
		return -1;
	if (pinfold_rpc_user(fd) == owner)
		return pinfold_take_fd(&fd);
	errno = ECONNREFUSED;
	return -1;
}

static int connect_to_run(const json_t *status, struct pinfold_error *err)
{
	const char *address = pinfold_json_string(json_object_get(status, "about"), "desk");
	const char *name = pinfold_json_string(status, "label");
	pid_t pid = pinfold_json_integer(status, "supervisor");
	int fd;

	if (!pid || !*address)
		return pinfold_error_set(
			err, "the 'pinfold run' of %s is gone, so its policy stays as it is", name);
	if (!pinfold_text_starts(address, PINFOLD_REQUEST_SOCKET_PREFIX))
		return pinfold_error_set(
			err,
			"%s was started by another version of Pinfold: start it again to change its policy",
			name);
	if (pinfold_process_is_stopped(pid))
		return pinfold_error_set(err, "%s is stopped: resume it, and use another terminal",
					 name);
	fd = connect_to(address, pinfold_json_integer(status, "uid"));
	return fd < 0 ? pinfold_error_errno(err, "can't reach the 'pinfold run' of %s", name) : fd;
}

json_t *pinfold_supervisor_call(const json_t *status, json_t *header,
				const struct pinfold_buffer *data, struct pinfold_error *err)
{
	struct pinfold_stream stream __cleanup(pinfold_stream_clear) = {
		.fd = -1,
		.limits.header = REPLY_MAX,
	};
	struct pinfold_message reply __rpc_message = {};
	json_auto_t *owned = header;
	const struct pinfold_message request = {
		.header = owned,
		.data = data ? data->data : NULL,
		.size = data ? data->length : 0,
	};

	if (request.size > PINFOLD_REQUEST_SOCKET_DATA_MAX) {
		pinfold_error_set(err, "a request has at most %d KiB",
				  PINFOLD_REQUEST_SOCKET_DATA_MAX >> 10);
		return NULL;
	}
	stream.fd = connect_to_run(status, err);
	if (stream.fd < 0)
		return NULL;
	if (pinfold_rpc_call(&stream, &request, &reply, err)) {
		pinfold_error_set(err, "the run gave no answer");
		return NULL;
	}
	return pinfold_rpc_result(reply.header, err);
}
