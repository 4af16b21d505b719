// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/server.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "loader/requests.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/places.h"

#define USER_THREADS 8 /* a user's further connections queue, unread, for one of these */
#define USER_CONNECTIONS (2 * PINFOLD_USER_LABELS_MAX)
#define SILENCE_SECONDS 30
#define POLL_MS_MAX 250

static void handle(struct pinfold_call *call)
{
	struct pinfold_error err;
	json_t *result = NULL;

	if (!pinfold_stream_receive(&call->stream, &call->message, &err) &&
	    !pinfold_request_parse(&call->request, &call->message, &err)) {
		pthread_mutex_lock(&pinfold_lock);
		result = pinfold_requests_handle(call, &err);
		pthread_mutex_unlock(&pinfold_lock);
	}
	call->reply.header = pinfold_call_outcome(result, &err);
}

/* Frees all that the client sent. That can block: it may have sent a socket with SO_LINGER. */
static void drop_input(struct pinfold_call *call)
{
	int socket = pinfold_take_fd(&call->stream.fd);

	/* Closing with input unread would make the client's read fail with ECONNRESET. */
	shutdown(socket, SHUT_RD);
	free(pinfold_fd_read(socket, PINFOLD_REQUEST_MAX, NULL));
	pinfold_stream_clear(&call->stream);
	pinfold_request_clear(&call->request);
	pinfold_message_clear(&call->message);
	call->stream.fd = socket;
}

/* Sends the reply and frees @call. The caller holds the lock, which is released meanwhile. */
static void hang_up(struct pinfold_call *call)
{
	pthread_mutex_unlock(&pinfold_lock);
	pinfold_stream_send(&call->stream, &call->reply);
	drop_input(call);
	close(call->stream.fd);
	pinfold_message_clear(&call->reply);
	pinfold_process_close(&call->caller);
	pthread_mutex_lock(&pinfold_lock);
	call->user->connections--;
	free(call);
}

/* One thread sees to all of a user's waits, which leaves the others free for new requests. */
static void serve_waits(struct pinfold_owner *user)
{
	struct pinfold_error err;
	struct pinfold_call *call;
	int state = 0;

	user->has_waiter = true;
	while ((call = STAILQ_FIRST(&user->waiting))) {
		uint64_t shortest_wait = pinfold_clock_ms() - call->wait.began;

		while (call && (state = pinfold_requests_check_wait(call, &err)) > 0)
			call = STAILQ_NEXT(call, link);
		if (!call) {
			pinfold_owner_wait(user, MIN(shortest_wait / 2 + 1, POLL_MS_MAX));
			continue;
		}
		if (state < 0) {
			json_decref(call->reply.header);
			call->reply.header = pinfold_call_outcome(NULL, &err);
		}
		STAILQ_REMOVE(&user->waiting, call, pinfold_call, link);
		hang_up(call);
	}
	user->has_waiter = false;
}

static void *serve_user(void *data)
{
	struct pinfold_owner *user = data;
	struct pinfold_call *call;

	pthread_mutex_lock(&pinfold_lock);
	while ((call = STAILQ_FIRST(&user->queue))) {
		STAILQ_REMOVE_HEAD(&user->queue, link);
		pthread_mutex_unlock(&pinfold_lock);
		handle(call);
		if (call->wait.label_id)
			drop_input(call); /* thousands of calls may wait */
		pthread_mutex_lock(&pinfold_lock);
		if (!call->wait.label_id) {
			hang_up(call);
			continue;
		}
		STAILQ_INSERT_HEAD(&user->waiting, call, link);
		pthread_cond_broadcast(&user->changed);
		if (!user->has_waiter)
			serve_waits(user);
	}
	user->threads--;
	pthread_mutex_unlock(&pinfold_lock);
	return NULL;
}

static void on_alarm(int signal __maybe_unused)
{
}

/* The main thread must not block as it closes a client's socket, so an alarm interrupts that. */
static void turn_away(struct pinfold_call *call)
{
	const struct pinfold_error err = { EAGAIN, "you have too many requests under way already" };

	call->reply.header = pinfold_call_outcome(NULL, &err);
	signal(SIGALRM, on_alarm);
	ualarm(5000, 5000);
	hang_up(call);
	ualarm(0, 0);
}

void pinfold_server_accept(int listener)
{
	const struct timeval silence = { .tv_sec = SILENCE_SECONDS };
	int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	struct pinfold_owner *user;
	struct pinfold_call *call;

	if (socket < 0) {
		/* The connection is still waiting, so trying again at once would spin. */
		if (errno != EAGAIN)
			pinfold_owner_wait(pinfold_owner_get(0), 100);
		return;
	}
	setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof(silence));
	setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &silence, sizeof(silence));
	call = pinfold_alloc(1, sizeof(*call));
	call->stream = (struct pinfold_stream){ .fd = socket, .limits = PINFOLD_REQUEST_LIMITS };
	call->user = user = pinfold_owner_get(pinfold_process_of_socket(socket, &call->caller));
	if (user->threads < USER_THREADS)
		user->threads += pinfold_thread_start(serve_user, user);
	if (++user->connections <= USER_CONNECTIONS && user->threads)
		STAILQ_INSERT_TAIL(&user->queue, call, link);
	else
		turn_away(call);
}

int pinfold_server_listen(int *listener, struct pinfold_error *err)
{
	/* Renamed into place, so that a client never finds it missing or shut after a crash. */
	struct sockaddr_un draft = { AF_UNIX, PINFOLD_SOCKET_PATH ".new" };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	unlink(draft.sun_path);
	if (fd < 0 || bind(fd, (struct sockaddr *)&draft, sizeof(draft)) || listen(fd, SOMAXCONN) ||
	    chmod(draft.sun_path, 0666) || rename(draft.sun_path, PINFOLD_SOCKET_PATH))
		return pinfold_error_errno(err, "can't listen on " PINFOLD_SOCKET_PATH);
	*listener = fd;
	return 0;
}
