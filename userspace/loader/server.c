// SPDX-License-Identifier: GPL-2.0-only
#include "loader/server.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "loader/requests.h"
#include "util/alloc.h"
#include "util/places.h"

/* A user's other connections aren't read until one of these few has been answered. */
#define USER_THREADS 8
#define USER_CONNECTIONS (2 * PINFOLD_USER_LABELS_MAX)
#define SILENCE_SECONDS 30

static json_t *handle(struct pinfold_call *call, struct pinfold_error *err)
{
	json_t *result;

	if (pinfold_stream_receive(&call->stream, &call->message, err) ||
	    pinfold_request_parse(&call->request, &call->message, err))
		return NULL;
	pthread_mutex_lock(&pinfold_lock);
	result = pinfold_requests_handle(call, err);
	pthread_mutex_unlock(&pinfold_lock);
	return result;
}

/* Closing can block for as long as the client likes: it may have sent a lingering socket. */
static void hang_up(struct pinfold_call *call, json_t *result, const struct pinfold_error *err)
{
	call->reply.header = pinfold_call_outcome(result, err);
	pinfold_stream_send(&call->stream, &call->reply);
	pinfold_stream_clear(&call->stream);
	pinfold_request_clear(&call->request);
	pinfold_message_clear(&call->message);
	pinfold_message_clear(&call->reply);
	pinfold_process_close(&call->caller);
	free(call);
}

static void *serve_user(void *data)
{
	struct pinfold_owner *user = data;
	struct pinfold_error err;

	pthread_mutex_lock(&pinfold_lock);
	for (struct pinfold_call *call; (call = STAILQ_FIRST(&user->queue)); user->connections--) {
		STAILQ_REMOVE_HEAD(&user->queue, link);
		pthread_mutex_unlock(&pinfold_lock);
		hang_up(call, handle(call, &err), &err);
		pthread_mutex_lock(&pinfold_lock);
	}
	user->threads--;
	pthread_mutex_unlock(&pinfold_lock);
	return NULL;
}

static void on_alarm(int signal __maybe_unused)
{
}

/* The main thread must not wait for a lingering socket, and any signal ends that wait. */
static void turn_away(struct pinfold_call *call)
{
	struct pinfold_error err;

	pinfold_error_code(&err, EAGAIN, "you have too many requests under way already");
	signal(SIGALRM, on_alarm);
	ualarm(5000, 5000);
	hang_up(call, NULL, &err);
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
	if (user->threads && user->connections < USER_CONNECTIONS) {
		user->connections++;
		STAILQ_INSERT_TAIL(&user->queue, call, link);
	} else {
		pthread_mutex_unlock(&pinfold_lock);
		turn_away(call);
		pthread_mutex_lock(&pinfold_lock);
	}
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
