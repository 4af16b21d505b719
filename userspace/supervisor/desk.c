// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/desk.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>

#include "supervisor/approvals.h"
#include "supervisor/grants.h"
#include "util/alloc.h"
#include "util/places.h"
#include "util/text.h"

#define CALLS_MAX 16
#define PATIENCE_SECONDS 30

struct call {
	struct pinfold_run *run;
	struct bufferevent *stream; /* NULL: free */
};

struct pinfold_desk {
	char *name;
	struct evconnlistener *listener;
	struct call calls[CALLS_MAX];
};

static int refuse(struct pinfold_error *err)
{
	return pinfold_error_set(err, "the run doesn't understand; is it of another version?");
}

static int add_grant(const struct pinfold_run *run, struct pinfold_grant_spec *grant, char **words,
		     struct pinfold_strv *names, struct pinfold_error *err)
{
	char *name;

	for (grant->kind = 0; strcmp(pinfold_grant_name(grant->kind), words[0]); grant->kind++)
		if (grant->kind == PINFOLD_GRANT_HOST)
			return refuse(err);
	grant->target = words[1];
	if (grant->kind == PINFOLD_GRANT_HOST ||
	    (grant->kind == PINFOLD_GRANT_SOCKET && words[1][0] == '@'))
		return 0;

	name = pinfold_setup_name_to_grant(&run->setup, words[1], err);
	if (!name)
		return -1;
	pinfold_strv_take(names, name);
	grant->target = name;
	return 0;
}

static int allow(struct pinfold_run *run, char **words, size_t count, struct pinfold_error *err)
{
	const struct pinfold_term term = { strtoul(words[0], NULL, 10), !strcmp(words[0], "save") };
	struct pinfold_grant_spec *grants __free = pinfold_alloc(count / 2, sizeof(*grants));
	struct pinfold_strv names __strv = {};

	for (size_t i = 0; i < count / 2; i++)
		if (add_grant(run, &grants[i], words + 1 + 2 * i, &names, err))
			return -1;
	return pinfold_grants_add(run->grants, grants, count / 2, term, err);
}

static int answer(struct pinfold_run *run, char **words, struct pinfold_error *err)
{
	static const char *const names[] = { PINFOLD_CHOICE_NAMES };

	for (enum pinfold_choice choice = 0; choice < PINFOLD_CHOICES; choice++)
		if (!strcmp(words[1], names[choice]))
			return pinfold_approvals_answer(run->approvals, strtoul(words[0], NULL, 10),
							choice, err);
	return refuse(err);
}

static int change(struct pinfold_run *run, char **words, size_t count, struct pinfold_error *err)
{
	if (count >= 4 && count % 2 == 0 && !strcmp(words[0], "allow"))
		return allow(run, words + 1, count - 1, err);
	if (count == 2 && !strcmp(words[0], "reload"))
		return pinfold_grants_reload(run->grants, !strcmp(words[1], "reset"), err);
	if (count == 3 && !strcmp(words[0], "answer"))
		return answer(run, words + 1, err);
	return refuse(err);
}

static json_t *serve(struct pinfold_run *run, struct evbuffer *input)
{
	size_t size = evbuffer_get_length(input);
	const char *text = (char *)evbuffer_pullup(input, -1);
	struct pinfold_strv words __strv = {};
	struct pinfold_error err;
	bool failed;

	for (size_t at = 0; at < size && !text[size - 1]; at += strlen(text + at) + 1)
		pinfold_strv_add(&words, text + at);
	if (words.count == 1 && !strcmp(words.items[0], "list"))
		return json_pack("{so}", "result", pinfold_approvals_list(run->approvals));

	failed = change(run, words.items, words.count, &err);
	pinfold_approvals_review(run->approvals);
	return failed ? json_pack("{so}", "error", pinfold_text_json(err.text)) :
			json_pack("{sb}", "result", true);
}

static void hang_up(struct bufferevent *stream __maybe_unused, void *data)
{
	struct call *call = data;

	bufferevent_free(pinfold_take(call->stream));
}

static void on_input(struct bufferevent *stream, void *call)
{
	if (evbuffer_get_length(bufferevent_get_input(stream)) > PINFOLD_DESK_REQUEST_MAX)
		hang_up(stream, call);
}

/* A caller that gave up while the run was stopped has been told that nothing changed. */
static bool is_waiting(struct bufferevent *stream)
{
	return !send(bufferevent_getfd(stream), "", 0, MSG_NOSIGNAL);
}

static void on_event(struct bufferevent *stream, short what, void *data)
{
	struct call *call = data;
	json_auto_t *reply = NULL;
	char *text __free = NULL;

	if (what != (BEV_EVENT_READING | BEV_EVENT_EOF) || !is_waiting(stream)) {
		hang_up(stream, call);
		return;
	}
	reply = serve(call->run, bufferevent_get_input(stream));
	text = pinfold_must(json_dumps(reply, JSON_COMPACT));
	bufferevent_setcb(stream, NULL, hang_up, on_event, call);
	bufferevent_set_timeouts(stream, NULL, NULL);
	bufferevent_write(stream, text, strlen(text));
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd,
		      struct sockaddr *address __maybe_unused, int length __maybe_unused,
		      void *data)
{
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	struct pinfold_desk *desk = data;
	struct call *call = desk->calls;
	struct ucred peer;
	socklen_t size = sizeof(peer);

	while (call < desk->calls + CALLS_MAX && call->stream)
		call++;
	if (call == desk->calls + CALLS_MAX ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    (peer.uid && peer.uid != geteuid())) {
		close(fd);
		return;
	}
	call->stream = pinfold_must(bufferevent_socket_new(evconnlistener_get_base(listener), fd,
							   BEV_OPT_CLOSE_ON_FREE));
	bufferevent_setcb(call->stream, on_input, NULL, on_event, call);
	bufferevent_set_timeouts(call->stream, &patience, NULL);
	bufferevent_enable(call->stream, EV_READ);
}

unsigned int pinfold_desk_address(struct sockaddr_un *address, const char *name)
{
	size_t length = strnlen(name, sizeof(address->sun_path));

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path, name, length);
	address->sun_path[0] = '\0';
	return offsetof(struct sockaddr_un, sun_path) + length;
}

/* The name is random, so that nobody can take it first. */
struct pinfold_desk *pinfold_desk_open(struct pinfold_run *run, struct pinfold_error *err)
{
	struct pinfold_desk *desk = pinfold_alloc(1, sizeof(*desk));
	struct sockaddr_un address;

	for (size_t i = 0; i < CALLS_MAX; i++)
		desk->calls[i].run = run;
	desk->name = pinfold_format(PINFOLD_DESK_PREFIX "/%08x%08x", arc4random(), arc4random());
	desk->listener = evconnlistener_new_bind(run->loop, on_accept, desk,
						 LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, -1,
						 (struct sockaddr *)&address,
						 pinfold_desk_address(&address, desk->name));
	if (desk->listener)
		return desk;
	pinfold_error_errno(err, "can't listen for changes to the policy");
	pinfold_desk_close(desk);
	return NULL;
}

const char *pinfold_desk_name(const struct pinfold_desk *desk)
{
	return desk->name;
}

void pinfold_desk_close(struct pinfold_desk *desk)
{
	for (size_t i = 0; i < CALLS_MAX; i++)
		if (desk->calls[i].stream)
			bufferevent_free(desk->calls[i].stream);
	if (desk->listener)
		evconnlistener_free(desk->listener);
	free(desk->name);
	free(desk);
}
