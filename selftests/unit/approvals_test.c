// SPDX-License-Identifier: GPL-2.0-only
/* Prompts, their answers and their limits, and the socket on which they are answered. */
#include "supervisor_fixture.h"

#include "cli/supervisor.h"
#include "fake_clock.h"
#include "rpc/call.h"
#include "supervisor/requests.h"
#include "supervisor/request_socket.h"
#include "util/alloc.h"
#include "util/json.h"

#define TOO_OFTEN "no, the user has been asked too often\n"

static void ask_about(struct supervisor_fixture *run, uint64_t id, enum pinfold_op op,
		      const char *source, const char *target)
{
	struct pinfold_event question = {
		.record = { .seq = id, .op = op, .cause = PINFOLD_CAUSE_CLOSED, .pid = 812 },
		.exe = "/usr/bin/cat",
	};

	snprintf(question.source, sizeof(question.source), "%s", source);
	snprintf(question.target, sizeof(question.target), "%s", target);
	pinfold_approvals_ask(run->approvals, &question);
}

static void ask(struct supervisor_fixture *run, uint64_t id, const char *path)
{
	ask_about(run, id, PINFOLD_OP_READ, "", path);
}

/* Asks about a file that is named after the question. */
static void ask_numbered(struct supervisor_fixture *run, unsigned int id)
{
	char *path __free = pinfold_format(NOTES "%u", id);

	ask(run, id, path);
}

static void answer(struct supervisor_fixture *run, unsigned long id, enum pinfold_choice choice)
{
	assert_int_equal(pinfold_approvals_answer(run->approvals, id, choice, &run->err), 0);
}

/* Exactly these waiters must have been resumed since the last call. */
static void expect_resumed(struct supervisor_fixture *run, const char *lines)
{
	assert_string_equal(pinfold_buffer_text(&run->resumed), lines);
	run->resumed.length = 0;
}

static size_t prompt_count(const struct supervisor_fixture *run)
{
	json_auto_t *list = pinfold_approvals_list(run->approvals);

	return json_array_size(list);
}

static void expect_prompt(const struct supervisor_fixture *run, size_t index, const char *expected)
{
	json_auto_t *list = pinfold_approvals_list(run->approvals);
	const json_t *prompt = json_array_get(list, index);
	char *text __free = pinfold_format("%s: %s; %s; %lld calls, %lld s",
					   pinfold_json_string(prompt, "who"),
					   pinfold_json_string(prompt, "access"),
					   pinfold_json_string(prompt, "grants"),
					   pinfold_json_integer(prompt, "calls"),
					   pinfold_json_integer(prompt, "seconds"));

	assert_string_equal(text, expected);
}

/* @words are separated by commas here, and by NULs in the request. */
static int serve(struct supervisor_fixture *run, const char *header, const char *words)
{
	struct pinfold_requests requests = {
		.context = &run->context,
		.generation = &run->generation,
		.grants = run->grants,
		.approvals = run->approvals,
	};
	struct pinfold_message request __rpc_message = {
		.header = json_loads(header, 0, NULL),
		.data = pinfold_strdup(words),
		.size = strlen(words),
	};
	json_auto_t *result = NULL;

	for (size_t i = 0; i < request.size; i++)
		if (words[i] == ',')
			request.data[i] = '\0';
	result = pinfold_requests_serve(&request, &requests, &run->err);
	return result ? 0 : -1;
}

static void equal_accesses_share_a_prompt(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, NOTES "a");
	fake_clock_wait(run->loop, 4);
	ask(run, 2, NOTES "a");
	ask_about(run, 3, PINFOLD_OP_WRITE, "", NOTES "a");
	assert_int_equal(prompt_count(run), 2);
	expect_prompt(run, 0,
		      "/usr/bin/cat (pid 812): read " NOTES "a; --read " NOTES "a; 2 calls, 54 s");
	expect_prompt(run, 1,
		      "/usr/bin/cat (pid 812): write " NOTES "a; --write " NOTES
		      "a; 1 calls, 58 s");
	expect_resumed(run, "");
}

static void once_resumes_the_waiters_and_grants_nothing(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, NOTES "a");
	ask(run, 2, NOTES "a");
	answer(run, 1, PINFOLD_CHOICE_ONCE);
	expect_resumed(run, "kernel 1: yes, approved once\nkernel 2: yes, approved once\n");
	assert_closed(run, NOTES "a");

	/* A repeated answer must not settle the next prompt. */
	ask(run, 3, NOTES "a");
	supervisor_fixture_fails(run,
				 pinfold_approvals_answer(run->approvals, 1, PINFOLD_CHOICE_ONCE,
							  &run->err),
				 "no longer waiting");
	assert_int_equal(prompt_count(run), 1);
}

static void run_and_always_are_grants(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, NOTES "a");
	ask(run, 2, NOTES "b");
	answer(run, 1, PINFOLD_CHOICE_RUN);
	expect_resumed(run, "kernel 1: yes, allowed while it waited\n");
	assert_readable(run, NOTES "a");
	answer(run, 2, PINFOLD_CHOICE_ALWAYS);
	expect_resumed(run, "kernel 2: yes, allowed while it waited\n");

	run = supervisor_fixture_launch(state, "");
	assert_closed(run, NOTES "a");
	assert_readable(run, NOTES "b");
}

static void a_failed_grant_leaves_the_prompt_waiting(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, NOTES "a");
	run->fault = LOADER_IS_DOWN;
	supervisor_fixture_fails(run,
				 pinfold_approvals_answer(run->approvals, 1, PINFOLD_CHOICE_RUN,
							  &run->err),
				 "is down");
	expect_resumed(run, "");
	assert_int_equal(prompt_count(run), 1);
}

static void no_holds_for_the_run(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, NOTES "a");
	answer(run, 1, PINFOLD_CHOICE_NO);
	expect_resumed(run, "kernel 1: no, the user said no\n");
	fake_clock_wait(run->loop, 3600);
	ask(run, 2, NOTES "a");
	expect_resumed(run, "kernel 2: no, the user said no\n");
	assert_int_equal(prompt_count(run), 0);
}

static void silence_is_no_for_five_minutes(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, NOTES "a");
	fake_clock_wait(run->loop, 57);
	expect_resumed(run, "");
	fake_clock_wait(run->loop, 1);
	expect_resumed(run, "kernel 1: no, the user didn't answer\n");
	fake_clock_wait(run->loop, 299);
	ask(run, 2, NOTES "a");
	expect_resumed(run, "kernel 2: no, the user didn't answer\n");
	fake_clock_wait(run->loop, 1);
	ask(run, 3, NOTES "a");
	assert_int_equal(prompt_count(run), 1);
}

static void at_most_eight_prompts_wait(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	for (unsigned int id = 1; id <= 9; id++)
		ask_numbered(run, id);
	expect_resumed(run, "kernel 9: " TOO_OFTEN);
	ask(run, 10, NOTES "1");
	answer(run, 1, PINFOLD_CHOICE_ONCE);
	expect_resumed(run, "kernel 1: yes, approved once\nkernel 10: yes, approved once\n");
	ask_numbered(run, 11);
	assert_int_equal(prompt_count(run), 8);
}

static void ten_refusals_end_prompts_for_five_minutes(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	for (unsigned int id = 1; id <= 10; id++) {
		ask_numbered(run, id);
		answer(run, id, PINFOLD_CHOICE_NO);
	}
	run->resumed.length = 0;
	fake_clock_wait(run->loop, 299);
	ask_numbered(run, 11);
	expect_resumed(run, "kernel 11: " TOO_OFTEN);
	fake_clock_wait(run->loop, 1);
	ask_numbered(run, 12);
	assert_int_equal(prompt_count(run), 1);
}

static void notifications_are_ten_seconds_apart(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask_numbered(run, 1);
	fake_clock_wait(run->loop, 9);
	ask_numbered(run, 2);
	assert_int_equal(run->notifications, 1);
	fake_clock_wait(run->loop, 1);
	ask_numbered(run, 3);
	assert_int_equal(run->notifications, 2);
}

/* The last is open already. The kernel is told no, and judges the call again. */
static void only_a_missing_grant_is_asked_for(void **state)
{
	struct supervisor_fixture *run;

	policy_fixture_write("admin/floor.yaml", "files: {deny: [/srv/data]}");
	run = supervisor_fixture_launch(state, "");
	ask(run, 1, SSH_KEY);
	ask(run, 2, "/srv/data/a");
	ask(run, 3, "/var/lib/sss/mc/passwd");
	ask(run, 4, "unanchored/a");
	ask_about(run, 5, PINFOLD_OP_RENAME, NOTES "a", "/home/dev/.zshrc");
	ask(run, 6, "/home/dev/project/main.c");
	expect_resumed(
		run,
		"kernel 1: no\nkernel 2: no\nkernel 3: no\nkernel 4: no\nkernel 5: no\nkernel 6: no\n");
	assert_int_equal(run->notifications, 0);
}

static void a_rename_waits_for_both_of_its_ends(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask_about(run, 1, PINFOLD_OP_RENAME, NOTES "a", "/srv/b c");
	expect_prompt(run, 0,
		      "/usr/bin/cat (pid 812): rename " NOTES "a -> '/srv/b c'; --write " NOTES
		      "a --write '/srv/b c'; 1 calls, 58 s");
	assert_int_equal(serve(run, "{\"op\": \"allow\"}", "write," NOTES ","), 0);
	expect_resumed(run, "");
	policy_fixture_write("p.yaml", "files: {write: [/srv]}");
	assert_int_equal(serve(run, "{\"op\": \"reload\"}", ""), 0);
	expect_resumed(run, "kernel 1: yes, allowed while it waited\n");
}

static void the_proxy_asks_too(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	pinfold_approvals_ask_proxied(run->approvals, 7, "docs.example.test:443", NULL, 0);
	expect_prompt(
		run, 0,
		"a program: connect docs.example.test:443; --host docs.example.test:443; 1 calls, 58 s");
	assert_false(supervisor_fixture_proxy_allows(run, "docs.example.test"));
	assert_int_equal(serve(run, "{\"op\": \"answer\", \"id\": 1, \"choice\": \"run\"}", ""), 0);
	expect_resumed(run, "proxy 7: yes, allowed while it waited\n");
	assert_true(supervisor_fixture_proxy_allows(run, "docs.example.test"));
}

static void malformed_requests_change_nothing(void **state)
{
	static const char *const cases[][2] = {
		{ "{}", "" },
		{ "{\"op\": \"allow\"}", "" },
		{ "{\"op\": \"allow\"}", "read," },
		{ "{\"op\": \"allow\"}", "run,/srv," },
		{ "{\"op\": \"allow\"}", "read,relative," },
		{ "{\"op\": \"allow\", \"seconds\": -1}", "read,/srv," },
		{ "{\"op\": \"allow\", \"seconds\": 4294967296}", "read,/srv," },
		{ "{\"op\": \"answer\", \"id\": 1, \"choice\": \"maybe\"}", "" },
	};
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	ask(run, 1, "/srv/a");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		supervisor_fixture_fails(run, serve(run, cases[i][0], cases[i][1]),
					 "doesn't understand");
	assert_int_equal(run->label_info.generation, 1);
	expect_resumed(run, "");
}

static json_t *count_request(const struct pinfold_message *request __maybe_unused, void *count,
			     struct pinfold_error *err __maybe_unused)
{
	return json_integer(++*(int *)count);
}

static void a_client_that_gave_up_is_not_served(void **state)
{
	struct supervisor_fixture *run = *state;
	int served = 0;
	struct pinfold_request_socket *server __cleanup(pinfold_request_socket_freep) =
		pinfold_request_socket_start(run->loop, count_request, &served, &run->err);

	assert_non_null(server);
	for (int waits = 0; waits <= 1; waits++) {
		int fd __close = pinfold_rpc_connect(pinfold_request_socket_name(server), 1);

		assert_int_equal(write(fd, "{}", 3), 3);
		if (!waits)
			pinfold_closep(&fd);
		fake_clock_wait(run->loop, 3);
		assert_int_equal(served, waits);
	}
}

/* A run of the released version reads until the end of its input, so it would never reply. */
static void a_run_of_another_version_is_refused_at_once(void **state)
{
	struct supervisor_fixture *run = *state;
	json_auto_t *status = json_pack("{s:s, s:i, s:i, s:{s:s}}", "label", "one", "uid",
					geteuid(), "supervisor", getpid(), "about", "desk",
					"@pinfold/0123456789abcdef");

	assert_null(pinfold_supervisor_call(status, json_pack("{ss}", "op", "list"), NULL,
					    &run->err));
	assert_non_null(strstr(run->err.text, "one was started by another version of Pinfold"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		supervisor_test(equal_accesses_share_a_prompt),
		supervisor_test(once_resumes_the_waiters_and_grants_nothing),
		supervisor_test(run_and_always_are_grants),
		supervisor_test(a_failed_grant_leaves_the_prompt_waiting),
		supervisor_test(no_holds_for_the_run),
		supervisor_test(silence_is_no_for_five_minutes),
		supervisor_test(at_most_eight_prompts_wait),
		supervisor_test(ten_refusals_end_prompts_for_five_minutes),
		supervisor_test(notifications_are_ten_seconds_apart),
		supervisor_test(only_a_missing_grant_is_asked_for),
		supervisor_test(a_rename_waits_for_both_of_its_ends),
		supervisor_test(the_proxy_asks_too),
		supervisor_test(malformed_requests_change_nothing),
		supervisor_test(a_client_that_gave_up_is_not_served),
		supervisor_test(a_run_of_another_version_is_refused_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
