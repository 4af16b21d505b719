// SPDX-License-Identifier: GPL-2.0-only
/*
 * The supervisor's client and a real proxy process. This program is also the proxy's executable,
 * with the kernel module replaced by a memfd of the test's: its descriptor is the label's id,
 * notes are appended to it, and its sticky bit is the taint.
 *
 * The supervisor's event loop runs only in turn(), so anywhere else the supervisor is blocked.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "kernel/kernel.h"
#include "loopback.h"
#include "proxy/service.h"
#include "proxy/tcp.h"
#include "supervisor/egress.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"

#define PATIENCE_MS 120000
#define ESTABLISHED "HTTP/1.1 200 Connection established\r\n\r\n"

static struct world {
	struct event_base *base;
	struct pinfold_egress egress;
	struct pinfold_policy policy;
	int notes, listener;
	uint16_t port;
	char server[32]; /* "127.0.0.1:PORT" */
	uint64_t question_id;
	unsigned int questions;
} w;

static int open_label(uint64_t id)
{
	char *path __free = pinfold_format("/proc/%d/fd/%d", getppid(), (int)id);

	return open(path, O_WRONLY | O_APPEND);
}

struct pinfold_kernel *pinfold_kernel_open(struct pinfold_error *err __maybe_unused)
{
	return pinfold_alloc(1, 1);
}

void pinfold_kernel_close(struct pinfold_kernel *kernel)
{
	free(kernel);
}

int pinfold_kernel_get(struct pinfold_kernel *kernel __maybe_unused, uint64_t id,
		       struct pinfold_label_info *info, struct pinfold_error *err __maybe_unused)
{
	int fd __close = open_label(id);
	struct stat status;

	if (fstat(fd, &status))
		return -1;
	info->state = status.st_mode & S_ISVTX ? PINFOLD_STATE_TAINTED : 0;
	return 0;
}

int pinfold_kernel_note(struct pinfold_kernel *kernel __maybe_unused, uint64_t id, const char *text,
			enum pinfold_verdict verdict, struct pinfold_error *err __maybe_unused)
{
	json_auto_t *note = json_loads(text, 0, NULL);
	int fd __close = open_label(id);

	dprintf(fd, "%s %s%s;", verdict == PINFOLD_VERDICT_ALLOW ? "allow" : "refuse",
		pinfold_json_string(note, "rule"), json_object_get(note, "quiet") ? " quiet" : "");
	return 0;
}

/* No name is really looked up: the proxy waits here for good, and tells the test's server so. */
int getaddrinfo(const char *name, const char *service __maybe_unused,
		const struct addrinfo *hints __maybe_unused, struct addrinfo **list __maybe_unused)
{
	pinfold_loopback_dial(strtoul(name, NULL, 10));
	return pause();
}

static bool readable(int fd, int ms)
{
	return poll(&(struct pollfd){ fd, .events = POLLIN }, 1, ms) == 1;
}

static void turn(void)
{
	event_base_loop(w.base, EVLOOP_ONCE);
}

static void say(int fd, const char *text)
{
	assert_int_equal(send(fd, text, strlen(text), MSG_NOSIGNAL), strlen(text));
}

/* The next bytes start with @text. */
static void hear(int fd, const char *text)
{
	char data[512] = "";

	assert_true(readable(fd, PATIENCE_MS));
	assert_true(recv(fd, data, sizeof(data) - 1, 0) > 0);
	data[strlen(text)] = '\0';
	assert_string_equal(data, text);
}

static bool has_ended(int fd, int ms)
{
	char byte;

	return readable(fd, ms) && recv(fd, &byte, 1, 0) <= 0;
}

static int attempt(const char *target)
{
	char *head __free = pinfold_format("CONNECT %s HTTP/1.1\r\n\r\n", target);
	int client = pinfold_loopback_dial(w.egress.port);

	say(client, head);
	return client;
}

static int serve(void)
{
	assert_true(readable(w.listener, PATIENCE_MS));
	return accept(w.listener, NULL, NULL);
}

static void carries(int client, int server)
{
	say(client, "up");
	hear(server, "up");
	say(server, "down");
	hear(client, "down");
}

static int tunnel(int *server)
{
	int client = attempt(w.server);

	hear(client, ESTABLISHED);
	*server = serve();
	carries(client, *server);
	return client;
}

static void is_refused(const char *target)
{
	int client __close = attempt(target);

	hear(client, "HTTP/1.1 403 Pinfold refused");
}

static void recorded(const char *notes)
{
	char text[512] = "";

	assert_true(pread(w.notes, text, sizeof(text) - 1, 0) >= 0);
	assert_string_equal(text, notes);
	assert_int_equal(ftruncate(w.notes, 0), 0);
}

static void allow(const char *host)
{
	assert_null(pinfold_hosts_add(&w.policy.hosts, "open", host));
}

static void allow_nothing(void)
{
	pinfold_hosts_release(&w.policy.hosts);
}

static void on_question(void *asker __maybe_unused, const struct pinfold_proxy_question *question)
{
	assert_string_equal(question->target, w.server);
	w.question_id = question->id;
	w.questions++;
}

static void start(void)
{
	const struct pinfold_control_label label = { .id = w.notes,
						     .name = "job",
						     .cgroup_id = pinfold_loopback_cgroup_id() };
	struct pinfold_error err;

	assert_int_equal(pinfold_egress_start(&w.egress, w.base, &label, &w.policy, &err), 0);
}

static void kill_proxy(void)
{
	pid_t pid = w.egress.process.pid;

	assert_true(pid > 0);
	assert_int_equal(kill(pid, SIGKILL), 0);
	while (w.egress.process.pid == pid)
		turn();
}

static int set_up(void **state __maybe_unused)
{
	struct pinfold_error err;

	w = (struct world){ .base = event_base_new(), .notes = memfd_create("notes", 0) };
	w.policy.mode = PINFOLD_MODE_ENFORCE;
	w.listener = pinfold_tcp_listen(&w.port, &err);
	snprintf(w.server, sizeof(w.server), "127.0.0.1:%u", w.port);
	allow(w.server);
	if (pinfold_egress_open(&w.egress, &err))
		return -1;
	w.egress.program = "/proc/self/exe";
	return 0;
}

static int tear_down(void **state __maybe_unused)
{
	pinfold_egress_release(&w.egress);
	pinfold_policy_release(&w.policy);
	event_base_free(w.base);
	return close_range(STDERR_FILENO + 1, ~0U, 0);
}

#define TEST(name) static void name(void **state __maybe_unused)

static bool runs_the_program(void)
{
	char *path __free = pinfold_format("/proc/%d/cmdline", w.egress.process.pid);
	char *command __free = pinfold_file_read(AT_FDCWD, path, 1 << 16, NULL);

	return !strcmp(command, PINFOLD_PROXY_PROGRAM);
}

TEST(the_first_client_starts_it_while_the_supervisor_is_blocked)
{
	int server;

	start();
	pinfold_egress_set_policy(&w.egress, &w.policy);
	assert_false(runs_the_program());
	tunnel(&server);
	assert_true(runs_the_program());
	is_refused("127.0.0.1:1");
	recorded("allow open;refuse base:closed;");
}

TEST(rules_larger_than_a_socket_buffer_need_no_event_loop)
{
	int server;

	allow_nothing();
	for (int i = 0; i < 20000; i++)
		allow("one-of-very-many-names.example.test");
	allow(w.server);
	start();
	tunnel(&server);
}

TEST(a_narrower_policy_is_in_force_on_return)
{
	int server, client;

	start();
	client = tunnel(&server);
	allow("another.test");
	pinfold_egress_set_policy(&w.egress, &w.policy);
	carries(client, server);

	allow_nothing();
	pinfold_egress_set_policy(&w.egress, &w.policy);
	recorded("allow open;refuse base:closed;");
	assert_true(has_ended(server, PATIENCE_MS));
	assert_true(has_ended(client, PATIENCE_MS));
	is_refused(w.server);
}

TEST(a_change_before_the_first_client_counts)
{
	start();
	allow_nothing();
	assert_null(pinfold_hosts_add(&w.policy.quiet_hosts, "quiet", w.server));
	pinfold_egress_set_policy(&w.egress, &w.policy);
	is_refused(w.server);
	recorded("refuse base:closed quiet;");
}

TEST(monitor_mode_records_and_goes_on)
{
	int server;

	allow_nothing();
	w.policy.mode = PINFOLD_MODE_MONITOR;
	start();
	tunnel(&server);
	recorded("refuse base:closed;");
}

TEST(a_taint_leaves_only_lasting_hosts)
{
	int server, client;

	w.policy.narrow = w.policy.lasting_model = true;
	start();
	client = tunnel(&server);
	assert_int_equal(fchmod(w.notes, 0600 | S_ISVTX), 0);
	say(client, "secret");
	assert_true(has_ended(server, PATIENCE_MS));
	recorded("allow open;refuse network:after-taint;");

	w.policy.hosts.rules[0].model = true;
	pinfold_egress_set_policy(&w.egress, &w.policy);
	tunnel(&server);
	w.policy.lasting_model = false;
	pinfold_egress_set_policy(&w.egress, &w.policy);
	is_refused(w.server);
	assert_null(pinfold_hosts_add(&w.policy.lasting, "lasting", w.server));
	pinfold_egress_set_policy(&w.egress, &w.policy);
	tunnel(&server);
}

static int ask(void)
{
	unsigned int before = w.questions;
	int client = attempt(w.server);

	while (w.questions == before)
		turn();
	return client;
}

static void start_asking(void)
{
	allow_nothing();
	w.egress.ask = on_question;
	start();
}

TEST(an_answer_settles_its_own_attempt)
{
	int first, second;
	uint64_t first_id;

	start_asking();
	first = ask();
	first_id = w.question_id;
	second = ask();
	pinfold_egress_resume(&w.egress, first_id, true, "approved once");
	hear(first, ESTABLISHED);
	carries(first, serve());
	pinfold_egress_resume(&w.egress, w.question_id, false, "the user said no");
	hear(second, "HTTP/1.1 403");
	recorded("allow approved:once;refuse base:closed;");
}

TEST(a_question_that_a_grant_overtakes_is_not_put)
{
	int client;

	start_asking();
	client = attempt(w.server);
	assert_true(readable(w.egress.process.questions, PATIENCE_MS));
	allow(w.server);
	pinfold_egress_set_policy(&w.egress, &w.policy);
	turn();
	assert_int_equal(w.questions, 0);
	hear(client, ESTABLISHED);
}

TEST(an_answer_for_a_dead_proxy_opens_nothing)
{
	uint64_t old_id;
	int client;

	start_asking();
	ask();
	old_id = w.question_id;
	kill_proxy();
	client = ask();
	pinfold_egress_resume(&w.egress, old_id, true, "approved once");
	pinfold_egress_resume(&w.egress, w.question_id, false, "the user said no");
	hear(client, "HTTP/1.1 403");
}

TEST(signals_for_the_run_leave_it_alone)
{
	static const int signals[] = { SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGTSTP, SIGTTOU };
	int server, client;

	start();
	client = tunnel(&server);
	assert_int_equal(getsid(w.egress.process.pid), w.egress.process.pid);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		assert_int_equal(kill(w.egress.process.pid, signals[i]), 0);
	carries(client, server);
}

TEST(it_holds_no_descriptor_of_the_supervisor)
{
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	start();
	close(ends[1]);
	assert_int_equal(poll(&(struct pollfd){ .fd = ends[0] }, 1, PATIENCE_MS), 1);
}

TEST(a_dead_proxy_is_replaced_with_the_current_policy)
{
	int server, client;

	allow_nothing();
	allow("127.0.0.1:1");
	start();
	allow_nothing();
	allow(w.server);
	pinfold_egress_set_policy(&w.egress, &w.policy);
	client = tunnel(&server);
	kill_proxy();
	assert_true(has_ended(client, PATIENCE_MS));
	tunnel(&server);
	is_refused("127.0.0.1:1");
}

TEST(a_proxy_that_does_not_reply_to_a_change_is_replaced)
{
	const struct timeval brief = { .tv_usec = 100000 };
	int server;

	start();
	tunnel(&server);
	assert_int_equal(kill(w.egress.process.pid, SIGSTOP), 0);
	setsockopt(w.egress.process.requests, SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof(brief));
	allow_nothing();
	pinfold_egress_set_policy(&w.egress, &w.policy);
	assert_true(has_ended(server, PATIENCE_MS));
	is_refused(w.server);
}

TEST(a_proxy_that_keeps_failing_is_reported_once_and_fails_closed)
{
	int saved __close = dup(STDERR_FILENO), client;
	char text[256] = "";

	w.egress.program = "/bin/false";
	start();
	client = attempt(w.server);
	dup2(w.notes, STDERR_FILENO);
	while (!readable(client, 0))
		turn();
	allow("another.test");
	pinfold_egress_set_policy(&w.egress, &w.policy);
	dup2(saved, STDERR_FILENO);

	assert_true(has_ended(client, 0));
	assert_false(readable(w.listener, 0));
	assert_true(pread(w.notes, text, sizeof(text) - 1, 0) > 0);
	assert_non_null(strstr(text, "the proxy keeps failing ("));
	assert_string_equal(strchr(text, '\n'), "\n");
}

TEST(the_last_record_is_made_before_the_release_returns)
{
	char *target __free = pinfold_format("%u.test:443", w.port);
	pid_t pid;

	allow("*.test");
	start();
	pid = w.egress.process.pid;
	attempt(target);
	serve();
	recorded("");
	pinfold_egress_release(&w.egress);
	recorded("allow open;");
	assert_int_equal(kill(pid, 0), -1);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc __maybe_unused, char **argv)
{
	const struct CMUnitTest tests[] = {
		CASE(the_first_client_starts_it_while_the_supervisor_is_blocked),
		CASE(rules_larger_than_a_socket_buffer_need_no_event_loop),
		CASE(a_narrower_policy_is_in_force_on_return),
		CASE(a_change_before_the_first_client_counts),
		CASE(monitor_mode_records_and_goes_on),
		CASE(a_taint_leaves_only_lasting_hosts),
		CASE(an_answer_settles_its_own_attempt),
		CASE(a_question_that_a_grant_overtakes_is_not_put),
		CASE(an_answer_for_a_dead_proxy_opens_nothing),
		CASE(signals_for_the_run_leave_it_alone),
		CASE(it_holds_no_descriptor_of_the_supervisor),
		CASE(a_dead_proxy_is_replaced_with_the_current_policy),
		CASE(a_proxy_that_does_not_reply_to_a_change_is_replaced),
		CASE(a_proxy_that_keeps_failing_is_reported_once_and_fails_closed),
		CASE(the_last_record_is_made_before_the_release_returns),
	};

	if (!strcmp(argv[0], PINFOLD_PROXY_PROGRAM))
		return pinfold_proxy_serve();
	/* The machine's own proxy must play no part. */
	if (setenv("no_proxy", "*", 1))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
