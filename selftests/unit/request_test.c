// SPDX-License-Identifier: GPL-2.0-only
/* The parser of the daemon's requests. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "control/request.h"
#include "util/alloc.h"
#include "util/buffer.h"

static const int fds[] = { 7, 8 };
static struct pinfold_request request;
static struct pinfold_error err;
static char *bytes;

static int tear_down(void **state __maybe_unused)
{
	pinfold_request_clear(&request);
	free(pinfold_take(bytes));
	return 0;
}

/* In @text, "|" is a NUL and "'" a double quote. */
static int parse(const char *text, size_t fd_count)
{
	size_t size = strlen(text);

	tear_down(NULL);
	bytes = pinfold_alloc(size, 1);
	for (size_t i = 0; i < size; i++)
		bytes[i] = text[i] == '|' ? '\0' : text[i] == '\'' ? '"' : text[i];
	return pinfold_request_parse(&request, bytes, size, fds, fd_count, &err);
}

static void a_start_has_all_its_parts(void **state __maybe_unused)
{
	assert_int_equal(
		parse("{'v':1,'request':'start','child':42,'memory':4096,'about':{},'secrets':['x'],'objects':[[1,0],[3,2]]}|/\xff||[]|ta|ble",
		      2),
		0);
	assert_int_equal(request.kind, PINFOLD_REQUEST_START);
	assert_int_equal(request.child, 42);
	assert_int_equal(request.limits.memory, 4096);
	assert_int_equal(request.contents.object_count, 2);
	assert_string_equal(request.contents.objects[0].path, "/\xff");
	assert_null(request.contents.objects[1].path);
	assert_int_equal(request.contents.objects[1].fd, 8);
	assert_int_equal(request.contents.objects[1].rights, PINFOLD_RIGHT_WRITE);
	assert_string_equal(request.rulebook, "[]");
	assert_int_equal(request.contents.table_size, 6);
	assert_memory_equal(request.contents.table, "ta\0ble", 6);
}

static void a_malformed_request_gets_its_cause(void **state __maybe_unused)
{
	static const struct {
		const char *text;
		size_t fds;
		const char *cause;
	} cases[] = {
		{ "", 0, "no end" },
		{ "{'v':1,'request':'status'}", 0, "no end" },
		{ "{'v':2,'request':'status'}|", 0, "different versions" },
		{ "{'v':1,'request':'reboot'}|", 0, "unknown kind" },
		{ "{'v':1,'request':'status','uid':0}|", 0, "uid" },
		{ "{'v':1,'request':'kill','label':'a','label':'b'}|", 0, "duplicate" },
		{ "{'v':1,'request':'kill','label':7}|", 0, "string" },
		{ "{'v':1,'request':'kill','child':7}|", 0, "suit its kind" },
		{ "{'v':1,'request':'start','child':7,'about':{}}|", 0, "suit its kind" },
		{ "{'v':1,'request':'start','child':4294967297,'about':{}}|[]|t", 0, "range" },
		{ "{'v':1,'request':'update'}|[]|t", 0, "describes it" },
		{ "{'v':1,'request':'update','about':{}}|[]", 0, "rulebook" },
		{ "{'v':1,'request':'status'}|", 1, "one descriptor" },
		{ "{'v':1,'request':'update','objects':[[1,0]]}|", 1, "a path" },
		{ "{'v':1,'request':'update','objects':[[9,0]]}|/|", 1, "a kind" },
		{ "{'v':1,'request':'load','secrets':[1]}|", 0, "a secret" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (!parse(cases[i].text, cases[i].fds) || !strstr(err.text, cases[i].cause))
			fail_msg("%s: %s", cases[i].text, err.text);
}

static void a_flood_of_values_is_refused_unparsed(void **state __maybe_unused)
{
	struct pinfold_buffer text __buffer = {};

	pinfold_buffer_puts(&text, "{'v':1,'request':'update','about':{'a':[");
	for (int i = 0; i < 200000; i++)
		pinfold_buffer_puts(&text, "{},");
	pinfold_buffer_puts(&text, "{}]}}|");
	assert_int_equal(parse(pinfold_buffer_text(&text), 0), -1);
	assert_null(request.root);
}

static void a_name_is_safe_as_a_file(void **state __maybe_unused)
{
	static const char *const bad[] = {
		"",    ".",	      "..",
		"a/b", "-a",	      "a b",
		"a+b", "caf\xc3\xa9", "0123456789012345678901234567890123456789012345678"
	};

	assert_int_equal(pinfold_label_name_check("web@2_a-b.service", &err), 0);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(pinfold_label_name_check(bad[i], &err), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_start_has_all_its_parts),
		cmocka_unit_test(a_malformed_request_gets_its_cause),
		cmocka_unit_test(a_flood_of_values_is_refused_unparsed),
		cmocka_unit_test(a_name_is_safe_as_a_file),
	};

	return cmocka_run_group_tests(tests, NULL, tear_down);
}
