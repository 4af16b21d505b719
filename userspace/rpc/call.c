// SPDX-License-Identifier: GPL-2.0-or-later
#include "rpc/call.h"

#include <stdbool.h>
#include <stddef.h>

#include "util/json.h"

socklen_t pinfold_rpc_address(struct sockaddr_un *address, const char *name)
{
	size_t length = strnlen(name, sizeof(address->sun_path));

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path, name, length);
	if (*name == '@')
		address->sun_path[0] = '\0';
	return offsetof(struct sockaddr_un, sun_path) + length;
}

uid_t pinfold_rpc_user(int fd)
{
	struct ucred other;
	socklen_t size = sizeof(other);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &other, &size) ? (uid_t)-1 : other.uid;
}

int pinfold_rpc_connect(const char *name, unsigned int seconds)
{
	int fd __close = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct timeval limit = { .tv_sec = seconds };
	struct sockaddr_un address;
	socklen_t size = pinfold_rpc_address(&address, name);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) ||
	    TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, size)))
		return -1;
	return pinfold_take_fd(&fd);
}

static int call(struct pinfold_stream *stream, const struct pinfold_message *request, bool last,
		struct pinfold_message *reply, struct pinfold_error *err)
{
	/* A server may refuse a request before it has read it all, and then says why. */
	if (pinfold_stream_send(stream, request) && errno != EPIPE && errno != ECONNRESET)
		return pinfold_error_errno(err, "can't send a request");
	if (last)
		shutdown(stream->fd, SHUT_WR);
	return pinfold_stream_receive(stream, reply, err);
}

int pinfold_rpc_call(struct pinfold_stream *stream, const struct pinfold_message *request,
		     struct pinfold_message *reply, struct pinfold_error *err)
{
	return call(stream, request, false, reply, err);
}

int pinfold_rpc_call_last(struct pinfold_stream *stream, const struct pinfold_message *request,
			  struct pinfold_message *reply, struct pinfold_error *err)
{
	return call(stream, request, true, reply, err);
}

json_t *pinfold_rpc_result(const json_t *header, struct pinfold_error *err)
{
	json_t *result = json_object_get(header, "result");

	if (!result)
		pinfold_error_code(err, pinfold_json_integer(header, "code"), "%s",
				   json_string_value(json_object_get(header, "error")) ?:
					   "the reply is malformed");
	return json_incref(result);
}
