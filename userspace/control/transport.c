// SPDX-License-Identifier: GPL-2.0-or-later
#include "control/transport.h"

#include "rpc/call.h"
#include "util/cgroupfs.h"
#include "util/places.h"

#define REPLY_MAX (256 << 20)

/* A loader that died, and so left its socket behind, is given this long to come back. */
#define RETRIES 100
#define RETRY_US 50000

static void explain_absence(struct pinfold_error *err)
{
	if (pinfold_cgroupfs_check(err))
		return;
	if (access("/sys/module/" PINFOLD_GENL_NAME, F_OK))
		pinfold_error_code(
			err, ENODEV,
			"the module isn't loaded: sudo modprobe pinfold && sudo systemctl start pinfoldd");
	else
		pinfold_error_code(err, ECONNREFUSED,
				   "the loader isn't running: sudo systemctl start pinfoldd");
}

static int exchange(unsigned int seconds, const struct pinfold_message *request,
		    struct pinfold_message *reply, struct pinfold_error *err)
{
	struct pinfold_stream stream __rpc_stream = {
		.fd = pinfold_rpc_connect(PINFOLD_SOCKET_PATH, seconds),
		.limits = { .header = REPLY_MAX, .data = REPLY_MAX },
	};

	if (stream.fd < 0)
		return pinfold_error_errno(err, "can't reach pinfoldd");
	if (!pinfold_rpc_call_last(&stream, request, reply, err))
		return 0;
	/* A loader that answers, but not with a message, would answer a retry the same way. */
	if (err->code == ECONNRESET && stream.in.length && !stream.header)
		pinfold_error_code(err, EPROTO, "%s", PINFOLD_OTHER_VERSION);
	return -1;
}

static int call(enum pinfold_request_kind kind, bool optional,
		const struct pinfold_message *request, struct pinfold_message *reply,
		struct pinfold_error *err)
{
	unsigned int seconds = optional ? 5 : kind == PINFOLD_REQUEST_FINISH ? 20 : 600;
	bool was_running = false;

	for (int tries = 0; tries < RETRIES; tries++) {
		if (!exchange(seconds, request, reply, err))
			return 0;
		if (err->code == EACCES || err->code == EPERM)
			return pinfold_error_code(err, EPERM, "%s", PINFOLD_INSIDE_LABEL);
		if (err->code == EAGAIN)
			return pinfold_error_code(
				err, ETIMEDOUT,
				"the loader doesn't answer: sudo systemctl restart pinfoldd");
		if (err->code == ECONNRESET || err->code == ECONNREFUSED)
			was_running = true;
		else if (err->code != ENOENT)
			return -1;
		if (!was_running || optional)
			break;
		usleep(RETRY_US);
	}
	explain_absence(err);
	return -1;
}

json_t *pinfold_transport_call(enum pinfold_request_kind kind, bool optional,
			       struct pinfold_message request, struct pinfold_buffer *data,
			       struct pinfold_error *err)
{
	struct pinfold_message reply __rpc_message = {};
	json_auto_t *header = request.header;
	json_t *result;

	json_object_set_new(header, "v", json_integer(PINFOLD_CONTROL_VERSION));
	json_object_set_new(header, "request", json_string(pinfold_request_names[kind]));
	if (call(kind, optional, &request, &reply, err))
		return NULL;
	if (data)
		pinfold_buffer_add(data, reply.data, reply.size);
	result = pinfold_rpc_result(reply.header, err);
	/* Without cgroup v2 the loader refuses everything, and this is the error to act on. */
	if (!result)
		pinfold_cgroupfs_check(err);
	return result;
}
