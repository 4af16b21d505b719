// SPDX-License-Identifier: GPL-2.0-only
/* Grants and reloads while a run is under way. */
#include "supervisor_fixture.h"

#include "fake_clock.h"
#include "util/alloc.h"
#include "util/json.h"

#define FOR_THE_RUN ((struct pinfold_term){})
#define FOR(time) ((struct pinfold_term){ .seconds = (time) })
#define ALWAYS ((struct pinfold_term){ .save = true })

static const struct pinfold_grant_spec file_and_host[] = {
	{ PINFOLD_GRANT_READ, NOTES "a" },
	{ PINFOLD_GRANT_HOST, "docs.example.test" },
};

static int allow(struct supervisor_fixture *run, enum pinfold_grant kind, const char *target,
		 struct pinfold_term term)
{
	return pinfold_grants_add(run->grants, &(struct pinfold_grant_spec){ kind, target }, 1,
				  term, &run->err);
}

static void allow_read(struct supervisor_fixture *run, const char *path, struct pinfold_term term)
{
	assert_int_equal(allow(run, PINFOLD_GRANT_READ, path, term), 0);
}

static int allow_both(struct supervisor_fixture *run, struct pinfold_term term)
{
	return pinfold_grants_add(run->grants, file_and_host, 2, term, &run->err);
}

static void expect_both(const struct supervisor_fixture *run, bool open)
{
	supervisor_fixture_expect(run, PINFOLD_OP_READ, NOTES "a", open ? "allow" : "base:closed");
	assert_int_equal(supervisor_fixture_proxy_allows(run, "docs.example.test"), open);
}

static void expect_record(const struct supervisor_fixture *run, const char *target,
			  const char *reason)
{
	assert_string_equal(pinfold_json_string(run->record, "target"), target);
	assert_string_equal(pinfold_json_string(run->record, "reason"), reason);
}

static int reload(struct supervisor_fixture *run, const char *policy, bool reset)
{
	policy_fixture_write("p.yaml", policy);
	return pinfold_grants_reload(run->grants, reset, &run->err);
}

static void a_grant_opens_only_what_it_names(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	expect_both(run, false);
	assert_int_equal(allow_both(run, FOR_THE_RUN), 0);
	expect_both(run, true);
	expect_record(run, "--read " NOTES "a --host docs.example.test", "allowed for this run");
	assert_int_equal(run->label_info.generation, 2);
	assert_closed(run, NOTES "b");
	supervisor_fixture_expect(run, PINFOLD_OP_WRITE, NOTES "a", "base:closed");

	allow_read(run, NOTES "*", FOR_THE_RUN);
	assert_readable(run, NOTES "*");
	assert_closed(run, NOTES "b");
}

static void restrictions_hold_inside_a_granted_folder(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	assert_int_equal(allow(run, PINFOLD_GRANT_WRITE, "/home/dev/", FOR_THE_RUN), 0);
	supervisor_fixture_expect(run, PINFOLD_OP_WRITE, NOTES "deep/a", "allow");
	supervisor_fixture_expect(run, PINFOLD_OP_READ, SSH_KEY, "base:ssh-keys");
	assert_closed(run, "/home/dev/.some-tool/token");
}

static void one_bad_grant_refuses_the_whole_change(void **state)
{
	static const struct {
		struct pinfold_grant_spec grant;
		const char *message;
	} cases[] = {
		{ { PINFOLD_GRANT_READ, SSH_KEY }, "base:ssh-keys" },
		{ { PINFOLD_GRANT_WRITE, "/home/dev/.zshrc" }, "base:shell-startup" },
		{ { PINFOLD_GRANT_SOCKET, "@pinfold/v2/0" }, "no grant opens" },
		{ { PINFOLD_GRANT_HOST, "example.test:0x" }, "bad host" },
	};
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct pinfold_grant_spec all[] = { file_and_host[0], file_and_host[1],
							  cases[i].grant };

		supervisor_fixture_fails(run,
					 pinfold_grants_add(run->grants, all, 3, ALWAYS, &run->err),
					 cases[i].message);
	}
	assert_int_equal(run->label_info.generation, 1);
	assert_int_equal(reload(run, "", false), 0);
	expect_both(run, false);
}

static void a_change_that_the_loader_refuses_leaves_no_trace(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	run->fault = LOADER_IS_DOWN;
	supervisor_fixture_fails(run, allow_both(run, ALWAYS), "is down");
	expect_both(run, false);
	run->fault = LOADER_WORKS;
	assert_int_equal(reload(run, "", false), 0);
	expect_both(run, false);
}

static void a_late_failure_follows_the_kernel(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	run->fault = LOADER_FAILS_LATE;
	supervisor_fixture_fails(run, allow_both(run, FOR(10)), "disk is full");
	expect_both(run, true);
	fake_clock_wait(run->loop, 10);
	expect_both(run, false);
}

static void each_grant_ends_on_time(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	assert_int_equal(allow_both(run, FOR(12)), 0);
	allow_read(run, NOTES "b", FOR(60));
	expect_record(run, "--read " NOTES "b", "allowed for 60 s");
	allow_read(run, NOTES "c", FOR_THE_RUN);
	fake_clock_wait(run->loop, 11);
	expect_both(run, true);
	fake_clock_wait(run->loop, 1);
	expect_both(run, false);
	expect_record(run, "--read " NOTES "a --host docs.example.test", "expired");
	assert_readable(run, NOTES "b");

	/* The time for which the machine was suspended counts too. */
	fake_clock_suspended += 3600;
	fake_clock_wait(run->loop, 5);
	assert_closed(run, NOTES "b");
	assert_readable(run, NOTES "c");
}

static void an_expiry_is_retried_until_the_loader_is_back(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	assert_int_equal(allow_both(run, FOR(1)), 0);
	run->fault = LOADER_IS_DOWN;
	fake_clock_wait(run->loop, 7);
	assert_false(supervisor_fixture_proxy_allows(run, "docs.example.test"));
	policy_fixture_expect(run->files, PINFOLD_OP_READ, NOTES "a", "allow");

	run->fault = LOADER_WORKS;
	fake_clock_wait(run->loop, 20);
	expect_both(run, false);
	assert_int_equal(run->label_info.generation, 3);
}

static void timed_grants_are_closed_while_the_run_is_stopped(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	assert_int_equal(allow_both(run, FOR(60)), 0);
	allow_read(run, NOTES "b", FOR_THE_RUN);
	pinfold_grants_pause(run->grants, true);
	expect_both(run, false);
	assert_readable(run, NOTES "b");
	pinfold_grants_pause(run->grants, false);
	expect_both(run, true);

	pinfold_grants_pause(run->grants, true);
	fake_clock_awake += 60;
	pinfold_grants_pause(run->grants, false);
	expect_both(run, false);
}

static void a_saved_grant_lasts_until_its_file_drops_it(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	assert_int_equal(allow_both(run, ALWAYS), 0);
	allow_read(run, NOTES "b", FOR_THE_RUN);
	run = supervisor_fixture_launch(state, "");
	expect_both(run, true);
	assert_closed(run, NOTES "b");

	allow_read(run, NOTES "c", ALWAYS);
	assert_int_equal(unlink(run->context.saved_policy), 0);
	assert_int_equal(reload(run, "", false), 0);
	expect_both(run, false);
	assert_closed(run, NOTES "c");
}

static void a_grant_that_cannot_be_saved_lasts_for_the_run(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	supervisor_fixture_fails(run, allow(run, PINFOLD_GRANT_READ, NOTES "\xff", ALWAYS),
				 "allowed for this run, but not saved");
	assert_int_equal(reload(run, "", false), 0);
	assert_readable(run, NOTES "\xff");
}

static void a_reload_keeps_grants_unless_it_resets(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "files: {read: [~/old]}");

	assert_int_equal(allow_both(run, FOR_THE_RUN), 0);
	assert_int_equal(reload(run, "files: {read: [~/new]}", false), 0);
	expect_both(run, true);
	assert_closed(run, "/home/dev/old");

	/* A grant builds on the latest reload, and doesn't read the files itself. */
	policy_fixture_write("p.yaml", "files: {read: [~/old]}");
	allow_read(run, NOTES "b", ALWAYS);
	assert_readable(run, "/home/dev/new");
	assert_closed(run, "/home/dev/old");

	assert_int_equal(reload(run, "", true), 0);
	expect_record(run, "reload", "without the live grants");
	expect_both(run, false);
	assert_readable(run, NOTES "b");
}

static void a_failed_reload_changes_nothing(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "files: {read: [~/old]}");

	assert_int_equal(allow_both(run, FOR_THE_RUN), 0);
	supervisor_fixture_fails(run, reload(run, "files: {raed: []}", true), "p.yaml:1:");
	run->fault = LOADER_IS_DOWN;
	supervisor_fixture_fails(run, reload(run, "files: {read: [~/new]}", true), "is down");
	run->fault = LOADER_WORKS;

	allow_read(run, NOTES "b", FOR_THE_RUN);
	expect_both(run, true);
	assert_readable(run, "/home/dev/old");
	assert_closed(run, "/home/dev/new");
}

static void nothing_gets_past_the_floor(void **state)
{
	struct supervisor_fixture *run;

	policy_fixture_write("admin/floor.yaml", "files: {deny: [/srv/data]}");
	run = supervisor_fixture_launch(state, "");
	supervisor_fixture_fails(run, allow(run, PINFOLD_GRANT_READ, "/srv/data/a", FOR_THE_RUN),
				 "floor:deny");
	supervisor_fixture_fails(run, reload(run, "lift: [floor:deny]", false), "can't be lifted");
	supervisor_fixture_fails(run, reload(run, "mode: monitor", false), "would loosen");
	allow_read(run, "/srv/", FOR_THE_RUN);
	assert_readable(run, "/srv/other");
	supervisor_fixture_expect(run, PINFOLD_OP_READ, "/srv/data/a", "floor:deny");
}

static void nothing_reopens_a_narrowed_network(void **state)
{
	struct supervisor_fixture *run = supervisor_fixture_launch(
		state, "network: {allow: [kept.example.test], after_taint: [kept.example.test]}");

	run->label_info.state = PINFOLD_STATE_TAINTED;
	supervisor_fixture_fails(run, allow_both(run, FOR_THE_RUN), "a watched file was read");
	supervisor_fixture_fails(run, allow(run, PINFOLD_GRANT_SOCKET, "@other", FOR_THE_RUN),
				 "a watched file was read");
	assert_int_equal(allow(run, PINFOLD_GRANT_HOST, "kept.example.test", FOR_THE_RUN), 0);

	run->label_info.state = PINFOLD_STATE_CUT;
	supervisor_fixture_fails(run,
				 allow(run, PINFOLD_GRANT_HOST, "kept.example.test", FOR_THE_RUN),
				 "was cut");
	allow_read(run, NOTES "b", FOR_THE_RUN);
	expect_both(run, false);
}

static void grants_are_limited_and_expiry_makes_room(void **state)
{
	struct pinfold_grant_spec *many __free = pinfold_alloc(PINFOLD_GRANTS_MAX, sizeof(*many));
	struct supervisor_fixture *run = supervisor_fixture_launch(state, "");

	for (size_t i = 0; i < PINFOLD_GRANTS_MAX; i++)
		many[i] = file_and_host[1];
	assert_int_equal(pinfold_grants_add(run->grants, many, PINFOLD_GRANTS_MAX, FOR(1),
					    &run->err),
			 0);
	supervisor_fixture_fails(run, allow(run, PINFOLD_GRANT_READ, NOTES "b", FOR_THE_RUN),
				 "up to 1024 grants");
	fake_clock_wait(run->loop, 1);
	allow_read(run, NOTES "b", FOR_THE_RUN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		supervisor_test(a_grant_opens_only_what_it_names),
		supervisor_test(restrictions_hold_inside_a_granted_folder),
		supervisor_test(one_bad_grant_refuses_the_whole_change),
		supervisor_test(a_change_that_the_loader_refuses_leaves_no_trace),
		supervisor_test(a_late_failure_follows_the_kernel),
		supervisor_test(each_grant_ends_on_time),
		supervisor_test(an_expiry_is_retried_until_the_loader_is_back),
		supervisor_test(timed_grants_are_closed_while_the_run_is_stopped),
		supervisor_test(a_saved_grant_lasts_until_its_file_drops_it),
		supervisor_test(a_grant_that_cannot_be_saved_lasts_for_the_run),
		supervisor_test(a_reload_keeps_grants_unless_it_resets),
		supervisor_test(a_failed_reload_changes_nothing),
		supervisor_test(nothing_gets_past_the_floor),
		supervisor_test(nothing_reopens_a_narrowed_network),
		supervisor_test(grants_are_limited_and_expiry_makes_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
