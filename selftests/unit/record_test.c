// SPDX-License-Identifier: GPL-2.0-only
/* From the kernel's record to a line of the log, and back. */
#include <arpa/inet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "audit/convert.h"
#include "audit/mask.h"
#include "util/alloc.h"

#define FILLER "0123456789abcdefghijklmnopqrstuvwxyz"

static char *secret_values[] = { "hunter2-value", "ab", NULL };
static const struct pinfold_strv secrets = { secret_values, 2 };

static struct pinfold_event *new_event(enum pinfold_op op, const char *target, const char *text,
				       size_t size)
{
	struct pinfold_event *event = pinfold_alloc(1, sizeof(*event));

	event->record = (struct pinfold_record){ .seq = 41,
						 .time = 1767607200123456789,
						 .pid = 812,
						 .ppid = 790,
						 .uid = 1000,
						 .op = op,
						 .text_len = size };
	strcpy(event->exe, "/usr/bin/bash");
	strcpy(event->target, target);
	memcpy(event->text, text, size);
	return event;
}

static char *line_of(const struct pinfold_event *event, const struct pinfold_rulebook *book)
{
	struct pinfold_converter converter __converter = { .label = "claude-3f2a",
							   .secrets = &secrets };
	struct pinfold_buffer line = {};
	struct pinfold_entry entry;

	pinfold_convert_event(&converter, event, book, &entry);
	pinfold_entry_write(&entry, &line);
	return pinfold_buffer_take(&line);
}

/* The line has these fields, and reading it and writing it again changes nothing. */
static void expect(const struct pinfold_event *event, const struct pinfold_rulebook *book,
		   const char *fields)
{
	struct pinfold_buffer scratch __buffer = {}, again __buffer = {};
	char *line __free = line_of(event, book);
	json_auto_t *record = json_loads(line, JSON_REJECT_DUPLICATES, NULL);
	json_auto_t *wanted = json_loads(fields, 0, NULL);
	struct pinfold_entry entry;
	const char *key;
	json_t *value;

	assert_non_null(wanted);
	json_object_foreach(wanted, key, value)
		if (!json_equal(json_object_get(record, key), value))
			fail_msg("%s is wrong in %s", key, line);
	pinfold_entry_from_json(&entry, record, &scratch);
	pinfold_entry_write(&entry, &again);
	assert_string_equal(pinfold_buffer_text(&again), line);
}

static void a_denial_names_its_rule(void **state __maybe_unused)
{
	struct pinfold_event *event __free = new_event(PINFOLD_OP_WRITE, "/home/dev/.zshrc", "", 0);
	struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};
	struct pinfold_rule *rule = pinfold_rulebook_add(&book, PINFOLD_RULE_PROTECT,
							 "base:shell-startup", NULL);
	char *line __free = NULL;

	pinfold_strv_add(&rule->paths, "/home/dev/.zshrc");
	event->record.verdict = PINFOLD_VERDICT_DENY;
	event->record.cause = PINFOLD_CAUSE_PROTECT;
	line = line_of(event, &book);
	assert_string_equal(
		line,
		"{\"v\":1,\"time\":\"2026-01-05T10:00:00.123456Z\",\"label\":\"claude-3f2a\",\"seq\":41,\"pid\":812,\"ppid\":790,\"uid\":1000,\"exe\":\"/usr/bin/bash\",\"op\":\"write\",\"target\":\"/home/dev/.zshrc\",\"verdict\":\"deny\",\"rule\":\"base:shell-startup\"}\n");

	event->record.op = PINFOLD_OP_RENAME;
	event->record.flags = PINFOLD_RECORD_AT_SOURCE;
	strcpy(event->source, "/home/dev/.zshrc");
	strcpy(event->target, "/tmp/x");
	expect(event, &book, "{\"rule\":\"base:shell-startup\",\"source\":\"/home/dev/.zshrc\"}");
}

static void any_name_stays_text(void **state __maybe_unused)
{
	struct pinfold_event *event __free = new_event(PINFOLD_OP_CREATE,
						       "/a\"\n\033[2J\xff\xc3\xa9", "", 0);
	char *line __free = line_of(event, NULL), *shown __free = NULL;
	json_auto_t *record = json_loads(line, 0, NULL);
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;

	expect(event, NULL, "{\"target\":\"/a\\\"\\n\\u001b[2J\\\\xff\\u00e9\"}");
	pinfold_entry_from_json(&entry, record, &scratch);
	shown = pinfold_entry_describe(&entry);
	assert_null(strpbrk(shown, "\n\033\xff"));
	assert_non_null(strstr(shown, "\\x1b[2J"));
}

static void addresses_have_one_form(void **state __maybe_unused)
{
	struct pinfold_event *event __free = new_event(PINFOLD_OP_CONNECT, "", "", 0);

	event->record.port = 443;
	event->record.protocol = IPPROTO_TCP;
	inet_pton(AF_INET6, "::ffff:192.0.2.1", event->record.address);
	expect(event, NULL, "{\"target\":\"192.0.2.1:443\",\"proto\":\"tcp\"}");
	inet_pton(AF_INET6, "2001:db8::1", event->record.address);
	expect(event, NULL, "{\"target\":\"[2001:db8::1]:443\"}");
}

static void arguments_are_listed_and_masked(void **state __maybe_unused)
{
	static const char argv[] = "env\0\0X=hunter2-value\0hunter2-va";
	struct pinfold_event *event __free = new_event(PINFOLD_OP_EXEC, "/usr/bin/env", argv,
						       sizeof(argv));

	expect(event, NULL, "{\"argv\":[\"env\",\"\",\"X=***\",\"hunter2-va\"]}");
	event->record.flags = PINFOLD_RECORD_TRUNCATED;
	event->record.text_len--;
	expect(event, NULL, "{\"argv\":[\"env\",\"\",\"X=***\",\"***\"],\"truncated\":true}");
}

static void expect_note(const char *text, const char *fields)
{
	struct pinfold_event *event __free = new_event(PINFOLD_OP_NOTE, "", text, strlen(text));

	expect(event, NULL, fields);
}

static void a_note_forges_nothing(void **state __maybe_unused)
{
	expect_note(
		"{\"op\":\"connect\",\"seq\":1,\"label\":\"x\",\"v\":9,\"via\":\"proxy\",\"pid\":7,\"target\":\"http://h/?k=hunter2-value\"}",
		"{\"op\":\"connect\",\"seq\":41,\"label\":\"claude-3f2a\",\"v\":1,\"pid\":7,\"via\":\"proxy\",\"target\":\"http://h/?k=***\"}");
	expect_note("{\"op\":\"end\"}", "{\"op\":\"note\",\"seq\":41}");
	expect_note("}\n{", "{\"op\":\"note\",\"seq\":41}");
}

static void an_unknown_op_is_passed_through(void **state __maybe_unused)
{
	struct pinfold_event *event __free = new_event(PINFOLD_OP_READ, "/a", "", 0);

	expect_note("{\"op\":\"checkpoint\"}", "{\"op\":\"checkpoint\"}");
	expect_note("{\"op\":\"ending\"}", "{\"op\":\"ending\"}");
	/* A newer module's number doesn't become one of the log's own ops. */
	event->record.op = PINFOLD_OP_END;
	expect(event, NULL, "{\"op\":\"unknown\"}");
}

static void each_op_has_one_name(void **state __maybe_unused)
{
	struct pinfold_buffer changes __buffer = {};

	for (unsigned int op = 0; op < PINFOLD_OPS; op++) {
		const char *name = pinfold_op_name(op);

		assert_int_equal(pinfold_op_parse(name, strlen(name)), op);
		assert_int_equal(pinfold_op_parse(name, strlen(name) - 1), PINFOLD_OP_UNKNOWN);
		if (pinfold_op_is_change(op))
			pinfold_buffer_printf(&changes, " %s", name);
	}
	assert_string_equal(pinfold_buffer_text(&changes),
			    " write create mkdir symlink link rename delete setattr");
}

/* In these, "|" parts the words. */
static void expect_masked(const char *words, const char *expected)
{
	struct pinfold_buffer out __buffer = {};
	char *copy __free = pinfold_strdup(words);

	for (size_t i = 0; words[i]; i++)
		copy[i] = words[i] == '|' ? '\0' : words[i];
	pinfold_mask_words(&out, copy, strlen(words) + 1, &secrets, false);
	for (size_t i = 0; i + 1 < out.length; i++)
		out.data[i] = out.data[i] ?: '|';
	assert_string_equal(out.data, expected);
}

static void credentials_are_masked(void **state __maybe_unused)
{
	static const char *const cases[][2] = {
		{ "xhunter2-valuehunter2-valuey", "x***y" },
		{ "echo ghp_" FILLER " done", "echo ghp_*** done" },
		{ "X=sk-ant-" FILLER, "X=sk-***" },
		{ "https://me:pa@ss@host/a@b", "https://me:***@host/a@b" },
		{ "https://" FILLER "@host", "https://***@host" },
		{ "http://h/?access_token=abc&x=1", "http://h/?access_token=***&x=1" },
		{ "-H|Authorization: Bearer abc", "-H|Authorization: ***" },
		{ "curl -H 'X-Api-Key: abc' url", "curl -H 'X-Api-Key: ***' url" },
		{ "{\"password\": \"a b\", \"x\": 1}", "{\"password\": \"***\", \"x\": 1}" },
		{ "--password|abc|next", "--password|***|next" },
		{ "login --token abc next", "login --token *** next" },
		{ "curl|-u|me:abc", "curl|-u|me:***" },
		{ "-----BEGIN PRIVATE KEY-----\nabc", "-----BEGIN PRIVATE KEY-----***" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect_masked(cases[i][0], cases[i][1]);
}

static void ordinary_arguments_are_not(void **state __maybe_unused)
{
	static const char *const cases[] = {
		"git|commit|-m|fix the token parser",
		"ssh://git@host/repo",
		"task-" FILLER,
		"gcc|-c|token.c|-o|token.o",
		"docker|-u|1000:1000",
		"npm_config_cache=/tmp/x",
		"grep|password|notes",
		"--token|--verbose",
		"cab||",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect_masked(cases[i], cases[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_denial_names_its_rule),
		cmocka_unit_test(any_name_stays_text),
		cmocka_unit_test(addresses_have_one_form),
		cmocka_unit_test(arguments_are_listed_and_masked),
		cmocka_unit_test(a_note_forges_nothing),
		cmocka_unit_test(an_unknown_op_is_passed_through),
		cmocka_unit_test(each_op_has_one_name),
		cmocka_unit_test(credentials_are_masked),
		cmocka_unit_test(ordinary_arguments_are_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
