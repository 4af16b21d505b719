// SPDX-License-Identifier: GPL-2.0-only
#include "cli/supervisor.h"

#include <sys/socket.h>

#include "supervisor/desk.h"
#include "util/buffer.h"
#include "util/file.h"

#define REPLY_MAX (16 << 20)

static int connect_to(const char *name, uid_t owner)
{
	int fd __close = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (fd < 0 ||
	    connect(fd, (struct sockaddr *)&address, pinfold_desk_address(&address, name)) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return -1;
	errno = ECONNREFUSED;
	return peer.uid == owner ? pinfold_take_fd(&fd) : -1;
}

static int open_desk(json_t *label, struct pinfold_error *err)
{
	const char *name = "", *desk = NULL;
	json_int_t owner = 0;
	int pid = 0, fd;

	json_unpack(label, "{ss sI s?i s{s?s}}", "label", &name, "uid", &owner, "supervisor", &pid,
		    "about", "desk", &desk);
	if (!pid || !desk)
		return pinfold_error_set(
			err, "the 'pinfold run' of %s is gone, so its policy stays as it is", name);
	if (pinfold_child_is_stopped(pid))
		return pinfold_error_set(err, "%s is stopped: resume it, and use another terminal",
					 name);
	fd = connect_to(desk, owner);
	return fd < 0 ? pinfold_error_errno(err, "can't reach the 'pinfold run' of %s", name) : fd;
}

static json_t *exchange(int fd, const struct pinfold_buffer *request)
{
	char *text __free = NULL;

	if (send(fd, request->data, request->length, MSG_NOSIGNAL) == (ssize_t)request->length &&
	    !shutdown(fd, SHUT_WR))
		text = pinfold_fd_read(fd, REPLY_MAX, NULL);
	return text ? json_loads(text, 0, NULL) : NULL;
}

json_t *pinfold_supervisor_call(json_t *label, const char *const *words, struct pinfold_error *err)
{
	struct pinfold_buffer request __buffer = {};
	json_auto_t *reply = NULL;
	int fd __close = -1;

	for (; *words; words++)
		pinfold_buffer_add_word(&request, *words);
	if (request.length > PINFOLD_DESK_REQUEST_MAX) {
		pinfold_error_set(err, "a request has at most %d KiB",
				  PINFOLD_DESK_REQUEST_MAX >> 10);
		return NULL;
	}
	fd = open_desk(label, err);
	if (fd < 0)
		return NULL;
	reply = exchange(fd, &request);
	if (!json_object_get(reply, "result"))
		pinfold_error_set(err, "%s",
				  json_string_value(json_object_get(reply, "error")) ?:
					  "the run gave no answer");
	return json_incref(json_object_get(reply, "result"));
}
