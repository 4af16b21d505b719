// SPDX-License-Identifier: GPL-2.0-only
/* The parser of the loader's requests. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "control/request.h"
#include "recorder/json.h"
#include "util/alloc.h"
#include "util/buffer.h"

static struct pinfold_message message;
static struct pinfold_request request;
static struct pinfold_error err;

static int tear_down(void **state __maybe_unused)
{
	pinfold_request_clear(&request);
	request = (struct pinfold_request){};
	pinfold_message_clear(&message);
	return 0;
}

/*
 * In @text, "|" is a NUL and "'" a double quote. All that follows the header
 * is its data. Returns 0, or -1 with an error that is empty if there is no message.
 */
static int parse(const char *text, size_t fd_count)
{
	struct pinfold_stream stream __rpc_stream = { .fd = -1, .limits = PINFOLD_REQUEST_LIMITS };
	const char *bar = strchr(text, '|');

	tear_down(NULL);
	*err.text = '\0';
	if (bar)
		pinfold_buffer_printf(&stream.in, "{\"size\":%zu,\"fds\":%zu,", strlen(bar + 1),
				      fd_count);
	for (text += !!bar; *text; text++)
		pinfold_buffer_add(&stream.in, *text == '|' ? "" : *text == '\'' ? "\"" : text, 1);
	while (fd_count--)
		*pinfold_append(stream.in_fds.items, stream.in_fds.count) = open("/", O_PATH);
	if (pinfold_stream_get(&stream, &message, &err) <= 0)
		return -1;
	return pinfold_request_parse(&request, &message, &err);
}

static void a_start_has_all_its_parts(void **state __maybe_unused)
{
	assert_int_equal(
		parse("{'v':1,'request':'start','label':'a','child':42,'memory':4096,'objects':[[1,0],[3,2]]}|/\xff||about|settings|[]|ta|ble",
		      2),
		0);
	assert_int_equal(request.kind, PINFOLD_REQUEST_START);
	assert_int_equal(request.child, 42);
	assert_int_equal(request.limits.memory, 4096);
	assert_int_equal(request.contents.object_count, 2);
	assert_string_equal(request.contents.objects[0].path, "/\xff");
	assert_null(request.contents.objects[1].path);
	assert_int_equal(request.contents.objects[1].fd, message.fds.items[1]);
	assert_int_equal(request.contents.objects[1].rights, PINFOLD_RIGHT_WRITE);
	assert_string_equal(request.about, "about");
	assert_string_equal(request.settings, "settings");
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
		{ "{'v':2,'request':'status'}|", 0, "different versions" },
		{ "{'v':1,'request':'reboot'}|", 0, "unknown kind" },
		{ "{'v':1,'request':'status','uid':0}|", 0, "uid" },
		{ "{'v':1,'request':'kill','label':'a','label':'b'}|", 0, "duplicate" },
		{ "{'v':1,'request':'kill','label':7}|", 0, "string" },
		{ "{'v':1,'request':'kill','label':'a','id':1,'child':7}|", 0, "suit its kind" },
		{ "{'v':1,'request':'kill','label':'a'}|", 0, "suit its kind" },
		{ "{'v':1,'request':'start','label':'a','child':7}|{}|{}||", 0, "suit its kind" },
		{ "{'v':1,'request':'start','child':7}|{}|{}|[]|t", 0, "suit its kind" },
		{ "{'v':1,'request':'start','child':4294967297}|{}|{}|[]|t", 0, "range" },
		{ "{'v':1,'request':'update'}|||[]|t", 0, "describes it" },
		{ "{'v':1,'request':'update'}|{}||[]", 0, "rulebook" },
		{ "{'v':1,'request':'status'}|", 1, "one descriptor" },
		{ "{'v':1,'request':'update','objects':[[1,0]]}|", 1, "a path" },
		{ "{'v':1,'request':'update','objects':[[9,0]]}|/|", 1, "a kind" },
		{ "{'v':1,'request':'load','secrets':[1]}|", 0, "secrets" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (!parse(cases[i].text, cases[i].fds) || !strstr(err.text, cases[i].cause))
			fail_msg("%s: %s", cases[i].text, err.text);
}

static void a_request_without_an_end_is_not_taken(void **state __maybe_unused)
{
	assert_int_equal(parse("", 0), -1);
	assert_int_equal(parse("{'v':1,'request':'status'}", 0), -1);
	assert_null(message.header);
	assert_int_equal(parse("{'v':1,'request':'status'}|", 0), 0);
}

static void a_flood_of_values_is_refused_unparsed(void **state __maybe_unused)
{
	struct pinfold_buffer text __buffer = {};

	pinfold_buffer_puts(&text, "{'v':1,'request':'update','about':{'a':[");
	for (int i = 0; i < 200000; i++)
		pinfold_buffer_puts(&text, "{},");
	pinfold_buffer_puts(&text, "{}]}}|");
	assert_int_equal(parse(pinfold_buffer_text(&text), 0), -1);
	assert_int_equal(err.code, EMSGSIZE);
	assert_null(message.header);
}

static void the_recorder_refuses_such_a_flood_too(void **state __maybe_unused)
{
	struct pinfold_buffer text __buffer = {};
	json_auto_t *few = pinfold_json_load_bounded("[{},{}]");

	assert_int_equal(json_array_size(few), 2);
	pinfold_buffer_puts(&text, "[");
	for (int i = 0; i < 200000; i++)
		pinfold_buffer_puts(&text, "{},");
	pinfold_buffer_puts(&text, "{}]");
	assert_null(pinfold_json_load_bounded(pinfold_buffer_text(&text)));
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
		cmocka_unit_test(a_request_without_an_end_is_not_taken),
		cmocka_unit_test(a_flood_of_values_is_refused_unparsed),
		cmocka_unit_test(the_recorder_refuses_such_a_flood_too),
		cmocka_unit_test(a_name_is_safe_as_a_file),
	};

	return cmocka_run_group_tests(tests, NULL, tear_down);
}
