// SPDX-License-Identifier: GPL-2.0-only
#include "loader/server.h"

#include <event2/listener.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "loader/dispose.h"
#include "util/alloc.h"
#include "util/places.h"
#include "util/text.h"

/* A user's other connections aren't read until one of these few has been answered. */
#define USER_SLOTS	 8
#define USER_CONNECTIONS (2 * PINFOLD_USER_LABELS_MAX)

#define CHUNK		65536
#define SILENCE_SECONDS 30
#define WAIT_MS_MAX	60000
#define POLL_MS_MAX	250

TAILQ_HEAD(connections, connection);

struct user {
	LIST_ENTRY(user) link;
	uid_t uid;
	unsigned int connections;
	unsigned int slots;
	struct connections queue;
};

struct connection {
	struct pinfold_call call; /* first, so that each converts to the other */

	TAILQ_ENTRY(connection) link;
	struct user *user;
	int socket;
	bool has_slot;

	struct pinfold_buffer data; /* the request, and then the reply */
	size_t sent;
	int *fds;
	size_t fd_count;
	bool foreign_fds; /* some aren't O_PATH, so closing them may block */

	pinfold_call_condition *condition;
	uint64_t label;
	unsigned int waited_ms;
};

static struct {
	struct pinfold_daemon *daemon;
	pinfold_call_handler *handler;
	struct evconnlistener *listener;
	LIST_HEAD(, user) users;
} server;

static void on_readable(evutil_socket_t fd, short what, void *data);

static void await(struct connection *connection, short what, event_callback_fn callback)
{
	struct timeval silence = { .tv_sec = SILENCE_SECONDS };
	struct event_base *base = server.daemon->base;

	if (event_base_once(base, connection->socket, what, callback, connection, &silence))
		event_base_once(base, -1, EV_TIMEOUT, callback, connection, NULL);
}

static void admit(struct user *user)
{
	struct connection *next = TAILQ_FIRST(&user->queue);

	if (!next || user->slots == USER_SLOTS)
		return;
	TAILQ_REMOVE(&user->queue, next, link);
	user->slots++;
	next->has_slot = true;
	await(next, EV_READ, on_readable);
}

static void release_slot(struct connection *connection)
{
	if (!connection->has_slot)
		return;
	connection->has_slot = false;
	connection->user->slots--;
	admit(connection->user);
}

static void drop_request(struct connection *connection)
{
	pinfold_request_clear(&connection->call.request);
	pinfold_buffer_clear(&connection->data);
	while (!connection->foreign_fds && connection->fd_count)
		close(connection->fds[--connection->fd_count]);
}

static void on_disposed(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct connection *connection = data;
	struct user *user = connection->user;

	release_slot(connection);
	if (!--user->connections) {
		LIST_REMOVE(user, link);
		free(user);
	}
	free(connection->fds);
	free(connection);
}

/* Descriptors that won't close keep their slot, so they hold up only the user who sent them. */
static void hang_up(struct connection *connection)
{
	drop_request(connection);
	pinfold_closep(&connection->call.caller.pidfd);
	pinfold_dispose_socket(connection->socket);
	if (connection->foreign_fds)
		pinfold_dispose_fds(server.daemon->base, pinfold_take(connection->fds),
				    connection->fd_count, on_disposed, connection);
	else
		on_disposed(-1, 0, connection);
}

static void on_writable(evutil_socket_t fd __maybe_unused, short what, void *data)
{
	struct connection *connection = data;
	ssize_t sent = send(connection->socket, connection->data.data + connection->sent,
			    connection->data.length - connection->sent, MSG_NOSIGNAL);

	connection->sent += MAX(sent, 0);
	if (connection->sent == connection->data.length || (sent < 0 && errno != EAGAIN) ||
	    what & EV_TIMEOUT)
		hang_up(connection);
	else
		await(connection, EV_WRITE, on_writable);
}

static void answer(struct pinfold_call *call, json_t *reply)
{
	struct connection *connection = (struct connection *)call;
	char *text __free = pinfold_must(json_dumps(reply, JSON_COMPACT));

	json_decref(reply);
	drop_request(connection);
	pinfold_buffer_puts(&connection->data, text);
	on_writable(connection->socket, EV_WRITE, connection);
}

void pinfold_call_reply(struct pinfold_call *call, json_t *result)
{
	answer(call, json_pack("{so}", "result", result));
}

void pinfold_call_fail(struct pinfold_call *call, const struct pinfold_error *err)
{
	answer(call,
	       json_pack("{so si}", "error", pinfold_text_json(err->text), "code", err->code));
}

static void on_poll(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct connection *connection = data;
	unsigned int pause = MIN(connection->waited_ms / 2 + 1, POLL_MS_MAX);
	struct pinfold_error err;
	int over = connection->condition(server.daemon, connection->label, &err);

	if (!over && connection->waited_ms > WAIT_MS_MAX)
		over = pinfold_error_code(&err, ETIMEDOUT,
					  "a process in the label is stuck in the kernel");
	connection->waited_ms += pause;
	if (over > 0)
		pinfold_call_reply(&connection->call, json_true());
	else if (over < 0)
		pinfold_call_fail(&connection->call, &err);
	else
		event_base_once(server.daemon->base, -1, EV_TIMEOUT, on_poll, connection,
				&(struct timeval){ .tv_usec = pause * 1000 });
}

void pinfold_call_wait(struct pinfold_call *call, pinfold_call_condition *condition, uint64_t id)
{
	struct connection *connection = (struct connection *)call;

	connection->condition = condition;
	connection->label = id;
	drop_request(connection);
	release_slot(connection);
	on_poll(-1, EV_TIMEOUT, connection);
}

static void take_fds(struct connection *connection, const struct cmsghdr *header)
{
	for (size_t at = CMSG_LEN(0); at < header->cmsg_len; at += sizeof(int)) {
		int *fd = pinfold_append(connection->fds, connection->fd_count);

		memcpy(fd, (const char *)header + at, sizeof(*fd));
		connection->foreign_fds |= !(fcntl(*fd, F_GETFL) & O_PATH);
	}
}

/* Returns 1 once the request is whole, 0 if there is more to come, or -1. */
static int receive(struct connection *connection, struct pinfold_error *err)
{
	union {
		char bytes[CMSG_SPACE(PINFOLD_MESSAGE_FDS_MAX * sizeof(int))];
		struct cmsghdr header;
	} control;
	struct iovec room = { pinfold_buffer_reserve(&connection->data, CHUNK), CHUNK };
	struct msghdr message = { .msg_iov = &room,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	ssize_t got = recvmsg(connection->socket, &message, MSG_CMSG_CLOEXEC);

	if (got < 0)
		return errno == EAGAIN ? 0 : pinfold_error_errno(err, "can't read the request");
	connection->data.length += got;
	if (message.msg_controllen && control.header.cmsg_type == SCM_RIGHTS)
		take_fds(connection, &control.header);
	if (connection->foreign_fds)
		return pinfold_error_code(err, EINVAL, "descriptors must be opened with O_PATH");
	if (message.msg_flags & MSG_CTRUNC)
		return pinfold_error_code(err, EMFILE, "the daemon is out of descriptors");
	if (connection->data.length > PINFOLD_REQUEST_MAX ||
	    connection->fd_count > PINFOLD_OBJECTS_MAX)
		return pinfold_error_code(err, EMSGSIZE,
					  "a request may have %d MiB and %d objects at most",
					  PINFOLD_REQUEST_MAX >> 20, PINFOLD_OBJECTS_MAX);
	return !got;
}

static void on_readable(evutil_socket_t fd __maybe_unused, short what, void *data)
{
	struct connection *connection = data;
	struct pinfold_call *call = &connection->call;
	struct pinfold_error err;
	int whole = what & EV_READ ? receive(connection, &err) :
				     pinfold_error_code(&err, ETIMEDOUT, "the request never ended");

	if (!whole)
		await(connection, EV_READ, on_readable);
	else if (whole < 0 || pinfold_request_parse(&call->request, connection->data.data,
						    connection->data.length, connection->fds,
						    connection->fd_count, &err))
		pinfold_call_fail(call, &err);
	else
		server.handler(call);
}

static struct user *find_user(uid_t uid)
{
	struct user *user;

	LIST_FOREACH(user, &server.users, link)
		if (user->uid == uid)
			return user;
	user = pinfold_alloc(1, sizeof(*user));
	user->uid = uid;
	TAILQ_INIT(&user->queue);
	LIST_INSERT_HEAD(&server.users, user, link);
	return user;
}

static void on_accept(struct evconnlistener *listener __maybe_unused, evutil_socket_t socket,
		      struct sockaddr *address __maybe_unused, int size __maybe_unused,
		      void *data __maybe_unused)
{
	struct pinfold_call call = { .daemon = server.daemon };
	struct connection *connection;
	struct pinfold_error err;

	if (pinfold_process_peer(socket, &call.caller, &call.uid)) {
		pinfold_dispose_socket(socket);
		return;
	}
	connection = pinfold_alloc(1, sizeof(*connection));
	*connection =
		(struct connection){ .call = call, .user = find_user(call.uid), .socket = socket };
	if (++connection->user->connections > USER_CONNECTIONS) {
		pinfold_error_code(&err, EAGAIN, "you have %d requests under way already",
				   USER_CONNECTIONS);
		pinfold_call_fail(&connection->call, &err);
		return;
	}
	TAILQ_INSERT_TAIL(&connection->user->queue, connection, link);
	admit(connection->user);
}

static void on_rested(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *listener)
{
	evconnlistener_enable(listener);
}

/* The connection is still waiting, so trying again at once would spin. */
static void on_accept_error(struct evconnlistener *listener, void *data __maybe_unused)
{
	pinfold_warn("can't accept a connection: %m");
	evconnlistener_disable(listener);
	event_base_once(server.daemon->base, -1, EV_TIMEOUT, on_rested, listener,
			&(struct timeval){ .tv_sec = 1 });
}

int pinfold_server_start(struct pinfold_daemon *daemon, pinfold_call_handler *handler,
			 struct pinfold_error *err)
{
	/* Renamed into place, so that a client never finds it missing or shut after a crash. */
	struct sockaddr_un draft = { AF_UNIX, PINFOLD_SOCKET_PATH ".new" };

	server.daemon = daemon;
	server.handler = handler;
	unlink(draft.sun_path);
	server.listener = evconnlistener_new_bind(daemon->base, on_accept, NULL,
						  LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC,
						  SOMAXCONN, (struct sockaddr *)&draft,
						  sizeof(draft));
	if (!server.listener || chmod(draft.sun_path, 0666) ||
	    rename(draft.sun_path, PINFOLD_SOCKET_PATH))
		return pinfold_error_errno(err, "can't listen on " PINFOLD_SOCKET_PATH);
	evconnlistener_set_error_cb(server.listener, on_accept_error);
	return 0;
}

void pinfold_server_stop(void)
{
	if (server.listener)
		evconnlistener_free(pinfold_take(server.listener));
}
