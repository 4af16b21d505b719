// SPDX-License-Identifier: GPL-2.0-only
/* Messages between two channels in one event loop, and what a channel refuses. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "rpc/call.h"
#include "rpc/channel.h"
#include "util/alloc.h"
#include "util/json.h"

#define LARGE	 (1 << 20)
#define MANY_FDS 300

struct inbox {
	struct pinfold_message messages[3];
	size_t count;
	bool closed;
	struct pinfold_error err;
};

static void on_message(struct pinfold_message *message, void *data)
{
	struct inbox *inbox = data;

	assert_true(inbox->count < ARRAY_SIZE(inbox->messages));
	inbox->messages[inbox->count++] = *message;
	*message = (struct pinfold_message){};
}

static void on_close(const struct pinfold_error *err, void *data)
{
	struct inbox *inbox = data;

	inbox->closed = true;
	if (err)
		inbox->err = *err;
}

static const struct pinfold_channel_ops ops = {
	.limits = { .header = 1024, .data = LARGE, .fds = MANY_FDS + 1 },
	.on_message = on_message,
	.on_close = on_close,
};

static void open_pair(int ends[2])
{
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
}

static void messages_arrive_whole_and_in_order(void **state __maybe_unused)
{
	int null __close = open("/dev/null", O_RDONLY), root __close = open("/", O_PATH);
	char *bytes __free = pinfold_alloc(LARGE, 1);
	struct event_base *base = event_base_new();
	json_auto_t *header = json_pack("{si}", "n", 1);
	struct pinfold_channel *sender, *receiver;
	struct inbox sent = {}, got = {};
	int ends[2], fds[MANY_FDS];
	struct stat status;

	open_pair(ends);
	sender = pinfold_channel_new(base, ends[0], &ops, &sent);
	receiver = pinfold_channel_new(base, ends[1], &ops, &got);
	for (size_t i = 0; i < MANY_FDS; i++)
		fds[i] = null;
	bytes[LARGE - 1] = 'z';
	pinfold_channel_send(sender,
			     &(struct pinfold_message){ header, bytes, LARGE, { fds, MANY_FDS } });
	pinfold_channel_send(sender, &(struct pinfold_message){ header, NULL, 0, { &root, 1 } });
	pinfold_channel_finish(sender, pinfold_reply_header(json_integer(7), NULL));
	while (!sent.closed)
		event_base_loop(base, EVLOOP_ONCE);
	pinfold_channel_free(sender);
	while (!got.closed)
		event_base_loop(base, EVLOOP_ONCE);

	assert_int_equal(got.err.code, ECONNRESET);
	assert_int_equal(got.count, 3);
	assert_true(json_equal(got.messages[0].header, header));
	assert_int_equal(got.messages[0].size, LARGE);
	assert_memory_equal(got.messages[0].data, bytes, LARGE);
	assert_int_equal(got.messages[0].fds.count, MANY_FDS);
	assert_int_equal(got.messages[1].fds.count, 1);
	assert_int_equal(fstat(got.messages[1].fds.items[0], &status), 0);
	assert_true(S_ISDIR(status.st_mode));
	assert_int_equal(pinfold_json_integer(got.messages[2].header, "result"), 7);
	while (got.count)
		pinfold_message_clear(&got.messages[--got.count]);
	pinfold_channel_free(receiver);
	event_base_free(base);
}

static int refusal_of(const char *header)
{
	struct event_base *base = event_base_new();
	struct pinfold_channel *receiver;
	struct inbox got = {};
	int ends[2];

	open_pair(ends);
	receiver = pinfold_channel_new(base, ends[1], &ops, &got);
	assert_int_equal(write(ends[0], header, strlen(header) + 1), strlen(header) + 1);
	while (!got.closed && !got.count)
		event_base_loop(base, EVLOOP_ONCE);
	pinfold_message_clear(got.messages);
	pinfold_channel_free(receiver);
	event_base_free(base);
	close(ends[0]);
	return got.err.code;
}

static void malformed_messages_are_refused(void **state __maybe_unused)
{
	char *wide __free = pinfold_format("{%1024s}", "");

	assert_int_equal(refusal_of("{}"), 0);
	assert_int_equal(refusal_of("{"), EINVAL);
	assert_int_equal(refusal_of("[]"), EINVAL);
	assert_int_equal(refusal_of("{\"fds\":1}"), EINVAL);
	assert_int_equal(refusal_of("{\"size\":\"1\"}"), EINVAL);
	assert_int_equal(refusal_of("{\"size\":-1}"), EMSGSIZE);
	assert_int_equal(refusal_of("{\"size\":1048577}"), EMSGSIZE);
	assert_int_equal(refusal_of(wide), EMSGSIZE);
}

static void a_call_hears_an_early_refusal(void **state __maybe_unused)
{
	static const char refusal[] = "{\"error\":\"no\",\"code\":1}";
	struct pinfold_stream stream __cleanup(pinfold_stream_clear) = { .limits = ops.limits };
	struct pinfold_message request __rpc_message = { .header = json_object() };
	struct pinfold_message reply __rpc_message = {};
	struct pinfold_error err;
	int ends[2];

	open_pair(ends);
	stream.fd = ends[0];
	assert_int_equal(write(ends[1], refusal, sizeof(refusal)), sizeof(refusal));
	close(ends[1]);
	assert_int_equal(pinfold_rpc_call(&stream, &request, &reply, &err), 0);
	assert_null(pinfold_rpc_result(reply.header, &err));
	assert_int_equal(err.code, EPERM);
	assert_string_equal(err.text, "no");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(messages_arrive_whole_and_in_order),
		cmocka_unit_test(malformed_messages_are_refused),
		cmocka_unit_test(a_call_hears_an_early_refusal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
