// SPDX-License-Identifier: GPL-2.0-only
/* Log files: writing, recovery, rotation, retention and reading. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include <cmocka.h>

#include "audit/entry.h"
#include "audit/files.h"
#include "audit/log.h"
#include "audit/retention.h"
#include "audit/writer.h"
#include "util/alloc.h"
#include "util/file.h"

static const struct pinfold_rotation every_time = { .file_size = 1, .files = 3 };

static struct pinfold_retention bounds;
static char *directory, *folder;
static struct pinfold_writer writer;
static struct pinfold_error err;

static void restart(const char *label)
{
	pinfold_writer_clear(&writer);
	pinfold_writer_init(&writer, folder, geteuid(), label);
	assert_int_equal(pinfold_writer_open(&writer, &err), 0);
}

static int set_up(void **state __maybe_unused)
{
	directory = mkdtemp(pinfold_strdup("/tmp/pinfold-log.XXXXXX"));
	folder = pinfold_format("%s/%u", directory, geteuid());
	mkdir(folder, 0700);
	bounds = (struct pinfold_retention){ .size = 1 << 20, .logs = 100, .seconds = 25 * 3600 };
	writer.fd = -1;
	restart("one");
	return 0;
}

static int tear_down(void **state __maybe_unused)
{
	char *command __free = pinfold_format("rm -r %s", directory);

	pinfold_writer_clear(&writer);
	free(directory);
	free(folder);
	return system(command);
}

static int append_entry(struct pinfold_entry *entry)
{
	struct pinfold_buffer line __buffer = {};

	entry->seq = writer.seq + 1;
	pinfold_entry_write(entry, &line);
	return pinfold_writer_append(&writer, &line, entry->seq, &err);
}

static int append(unsigned int op, enum pinfold_verdict verdict)
{
	struct pinfold_entry entry;

	pinfold_entry_init(&entry, op);
	entry.verdict = verdict;
	entry.target = "{\"v\":1,\"time\":\"verdict\":\"allow\",\"op\":\"end\"";
	return append_entry(&entry);
}

static void rotate(void)
{
	assert_int_equal(pinfold_writer_rotate(&writer, &every_time, &err), 1);
	assert_in_range(pinfold_retention_thin(&bounds, writer.path, every_time.files - 1, &err), 0,
			1);
}

static void append_and_rotate(int times)
{
	while (times--) {
		assert_int_equal(append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW), 0);
		rotate();
	}
}

/* What is new in @log is @expected: each seq, and a gap's count in brackets. */
static void expect_new(struct pinfold_log *log, const char *expected)
{
	struct pinfold_buffer seen __buffer = {};
	json_t *record, *count;
	int result;

	while ((result = pinfold_log_next(log, &record, &err)) > 0) {
		count = json_object_get(record, "count");
		pinfold_buffer_printf(&seen, "%s%lld", seen.length ? " " : "",
				      json_integer_value(json_object_get(record, "seq")));
		if (count)
			pinfold_buffer_printf(&seen, "[%lld]", json_integer_value(count));
	}
	assert_int_equal(result, 0);
	assert_string_equal(pinfold_buffer_text(&seen), expected);
}

static void expect_all(const char *expected)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);

	assert_non_null(log);
	expect_new(log, expected);
}

static void a_failed_write_is_made_good(void **state __maybe_unused)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);
	struct rlimit usual;
	int result;

	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ writer.size + 70, usual.rlim_max });
	result = append(PINFOLD_OP_DELETE, PINFOLD_VERDICT_ALLOW);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_equal(result, -1);
	expect_new(log, "1");

	assert_int_equal(pinfold_writer_open(&writer, &err), 0);
	assert_int_equal(writer.seq, 1);
	append(PINFOLD_OP_END, PINFOLD_VERDICT_ALLOW);
	assert_false(pinfold_log_ended(log));
	expect_new(log, "2");
	assert_true(pinfold_log_ended(log));
	restart("one");
	assert_true(writer.ended);
}

static void a_follower_crosses_rotations(void **state __maybe_unused)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);

	expect_new(log, "");
	append_and_rotate(2);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	expect_new(log, "1 2 3");
	append_and_rotate(1);
	expect_new(log, "4");
	append_and_rotate(5);
	expect_new(log, "5 7[2] 8 9");
}

static void rotation_keeps_the_first_and_the_latest(void **state __maybe_unused)
{
	append_and_rotate(12);
	expect_all("1 10[9] 11 12");
	restart("one");
	assert_true(writer.begun);
	assert_int_equal(writer.seq, 12);
}

static void a_reused_name_starts_a_new_log(void **state __maybe_unused)
{
	append_and_rotate(2);
	assert_int_equal(pinfold_writer_make_way(&writer, &err), 0);
	restart("one");
	assert_false(writer.begun);
	append_and_rotate(1);
	expect_all("1");
}

static void routine_records_can_be_passed_over(void **state __maybe_unused)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);

	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
	append(PINFOLD_OP_READ, PINFOLD_VERDICT_WOULD_DENY);
	append(PINFOLD_OP_ALERT, PINFOLD_VERDICT_ALLOW);
	append(PINFOLD_OP_END, PINFOLD_VERDICT_ALLOW);
	pinfold_log_denied_only(log);
	expect_new(log, "2 3 4");
	assert_true(pinfold_log_ended(log));
}

static void a_copy_reads_as_it_was_saved(void **state __maybe_unused)
{
	static const char saved[] = "\xef\xbb\xbf{\"seq\": 1}\r\n\r\n{\"seq\": 2}";

	pinfold_fd_write(writer.fd, saved, strlen(saved));
	expect_all("1 2");
}

static void rotation_keeps_denials_and_alerts(void **state __maybe_unused)
{
	struct pinfold_entry watched;

	append_and_rotate(2);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	append(PINFOLD_OP_EXEC, PINFOLD_VERDICT_ALLOW);
	append(PINFOLD_OP_READ, PINFOLD_VERDICT_WOULD_DENY);
	append(PINFOLD_OP_ALERT, PINFOLD_VERDICT_ALLOW);
	append_and_rotate(3);
	pinfold_entry_init(&watched, PINFOLD_OP_READ);
	watched.flags = PINFOLD_RECORD_WATCHED;
	append_entry(&watched);
	append(PINFOLD_OP_FREEZE, PINFOLD_VERDICT_ALLOW);
	append_and_rotate(5);
	expect_all("1 2[1] 3 5[2] 6 7 10[3] 11 12 15[3] 16 17");
}

static void retention_keeps_denials(void **state __maybe_unused)
{
	struct pinfold_strv live __strv = {};

	append_and_rotate(1);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
	append_and_rotate(2);
	pinfold_strv_add(&live, writer.path);
	bounds.size = 400;
	assert_true(pinfold_retention_apply(&bounds, folder, &live));
	expect_all("1 2 3[1] 4");
}

static void a_follower_outlasts_the_thinning_of_its_file(void **state __maybe_unused)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);

	append_and_rotate(1);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
	expect_new(log, "1 2");
	append_and_rotate(1);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
	append_and_rotate(4);
	expect_new(log, "3 4 6[2] 7 8");
}

static void deny(const char *rule, int number)
{
	char *target __free = pinfold_format("/file/%d", number);
	struct pinfold_entry entry;

	pinfold_entry_init(&entry, PINFOLD_OP_READ);
	entry.verdict = PINFOLD_VERDICT_DENY;
	entry.rule = rule;
	entry.target = target;
	assert_int_equal(append_entry(&entry), 0);
}

static int count_records(const char *text)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);
	json_int_t seq = 0;
	json_t *record;
	int count = 0;

	while (pinfold_log_next(log, &record, &err) > 0) {
		seq += json_integer_value(json_object_get(record, "count")) ?: 1;
		assert_int_equal(json_integer_value(json_object_get(record, "seq")), seq);
		count += !!strstr(pinfold_log_line(log), text);
	}
	assert_int_equal(seq, writer.seq);
	return count;
}

static void a_flood_of_denials_is_bounded_and_hides_no_other_kind(void **state __maybe_unused)
{
	struct pinfold_segments segments __segments = {};

	/* A quarter of this is filled by two files. */
	bounds.size = 4 * 30000;
	append_and_rotate(1);
	for (int i = 1; i <= 3000; i++) {
		deny("flood", i);
		if (i == 1550) {
			deny("keys", 0);
			append(PINFOLD_OP_ALERT, PINFOLD_VERDICT_ALLOW);
		}
		if (i % 100 == 0)
			rotate();
	}
	append_and_rotate(2);
	assert_int_equal(count_records("\"flood\""), 200 + 16);
	assert_int_equal(count_records("\"keys\""), 1);
	assert_int_equal(count_records("\"alert\""), 1);
	assert_int_equal(count_records("too many denials"), 1);
	segments = pinfold_segments_list(writer.path);
	assert_int_equal(segments.count, 1 + 2 + 2 + 2);
}

/* Adds a routine record of which only @kept bytes, and then @size bytes of @filler, were stored. */
static void append_torn(off_t kept, char filler, size_t size, const char *end)
{
	off_t start = lseek(writer.fd, 0, SEEK_END);
	char *bytes __free = pinfold_alloc(size + 1, 1);

	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	assert_int_equal(ftruncate(writer.fd, start + kept), 0);
	pinfold_fd_write(writer.fd, memset(bytes, filler, size), size);
	pinfold_fd_write(writer.fd, end, strlen(end));
}

static void damage_costs_only_the_records_that_it_touches(void **state __maybe_unused)
{
	static const struct {
		off_t kept;
		char filler;
		size_t size;
		const char *end;
	} kinds[] = {
		{ 1, 0, 0, "\n" },	    { 1, 0, 0, "" },	  { 70, 0, 0, "\n" },
		{ 70, 0, 0, "" },	    { 30, 0, 0, "}\n" },  { 70, '\xff', 3, "\r\n" },
		{ 70, 0, 4096, "" },	    { 0, 0, 4096, "" },	  { 0, 0, 1 << 20, "\n" },
		{ 70, 'x', 1 << 20, "\n" }, { 0, 0, 0, "[1]\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct pinfold_log *denials __log = NULL;

		pinfold_writer_make_way(&writer, &err);
		restart("one");
		append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
		append_torn(kinds[i].kept, kinds[i].filler, kinds[i].size, kinds[i].end);
		append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
		append(PINFOLD_OP_END, PINFOLD_VERDICT_ALLOW);
		expect_all("1 2[1] 3 4");
		assert_int_equal(count_records("one.jsonl:2 is damaged"), 1);
		denials = pinfold_log_open(writer.path, &err);
		pinfold_log_denied_only(denials);
		expect_new(denials, "2[1] 3");
	}
}

static void a_rotated_file_may_end_in_a_torn_line(void **state __maybe_unused)
{
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	append_torn(70, 0, 0, "");
	rotate();
	writer.seq = 2;
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY);
	expect_all("1 2[1] 3");
	assert_int_equal(count_records("one.jsonl.1:2 is damaged"), 1);
}

static void the_writer_goes_on_from_the_last_record_before_damage(void **state __maybe_unused)
{
	struct pinfold_log *log __log = pinfold_log_open(writer.path, &err);

	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	append_torn(70, 0, 1 << 20, "\n");
	expect_new(log, "1 1[0]");
	restart("one");
	assert_int_equal(writer.seq, 1);
	append(PINFOLD_OP_WRITE, PINFOLD_VERDICT_ALLOW);
	expect_new(log, "2");
}

static void a_file_with_no_record_is_refused(void **state __maybe_unused)
{
	const char *paths[2] = { writer.path, "/dev/zero" };
	json_t *record;

	pinfold_fd_write(writer.fd, "junk\n{junk}\n", 12);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct pinfold_log *log __log = pinfold_log_open(paths[i], &err);

		assert_int_equal(pinfold_log_next(log, &record, &err), -1);
		assert_non_null(strstr(err.text, ":1: not an audit record"));
	}
}

static char *log_of_age(const char *label, time_t hours)
{
	struct timespec when = { .tv_sec = time(NULL) - hours * 3600 };

	restart(label);
	append_and_rotate(3);
	futimens(writer.fd, (struct timespec[]){ when, when });
	return pinfold_strdup(writer.path);
}

static void retention_takes_the_oldest_ended_logs(void **state __maybe_unused)
{
	char *old __free = log_of_age("old", 30), *middle __free = log_of_age("middle", 20);
	char *recent __free = log_of_age("recent", 10),
		     *first __free = pinfold_segment_path(old, 1);
	struct pinfold_strv live __strv = {};

	pinfold_strv_take(&live, log_of_age("live", 40));
	pinfold_retention_apply(&bounds, folder, &live);
	assert_true(access(old, F_OK) && access(first, F_OK) && !access(middle, F_OK));
	bounds.logs = 3;
	pinfold_retention_apply(&bounds, folder, &live);
	assert_true(access(middle, F_OK) && !access(recent, F_OK));
	expect_all("1 2 3");
	bounds.size = 1;
	assert_true(pinfold_retention_apply(&bounds, folder, &live));
	assert_false(pinfold_retention_apply(&bounds, folder, &live));
	assert_true(access(recent, F_OK));
	expect_all("1 2[1] 3");
}

#define with_log(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_log(a_failed_write_is_made_good),
		with_log(a_follower_crosses_rotations),
		with_log(rotation_keeps_the_first_and_the_latest),
		with_log(rotation_keeps_denials_and_alerts),
		with_log(retention_keeps_denials),
		with_log(a_follower_outlasts_the_thinning_of_its_file),
		with_log(a_flood_of_denials_is_bounded_and_hides_no_other_kind),
		with_log(damage_costs_only_the_records_that_it_touches),
		with_log(a_rotated_file_may_end_in_a_torn_line),
		with_log(the_writer_goes_on_from_the_last_record_before_damage),
		with_log(a_file_with_no_record_is_refused),
		with_log(a_reused_name_starts_a_new_log),
		with_log(routine_records_can_be_passed_over),
		with_log(a_copy_reads_as_it_was_saved),
		with_log(retention_takes_the_oldest_ended_logs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
