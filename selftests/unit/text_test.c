// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

static const char *const awkward[] = {
	"",	      "plain",	     "two words",    "it's",
	"it's $HOME", "a\\b\"c",     "line\nbreak",  "\033[2J",
	"\xff\xfe",   "caf\xc3\xa9", "\xe2\x80\xae", "~",
	"*",	      "a=b",	     "\001abc",	     "\xed\xa0\x80",
};

static void escapes_what_a_terminal_would_obey(void **state __maybe_unused)
{
	static const char *const cases[][2] = {
		{ "caf\xc3\xa9 \xe6\x97\xa5", "caf\xc3\xa9 \xe6\x97\xa5" },
		{ "\033]0;x\a\r\n\177", "\\x1b]0;x\\x07\\x0d\\x0a\\x7f" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "a\xe2\x80\xaez", "a\\xe2\\x80\\xaez" },
		{ "\xc0\xaf", "\\xc0\\xaf" },
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },
		{ "cut\xe6\x97", "cut\\xe6\\x97" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *escaped __free = pinfold_text_escape(cases[i][0]);

		assert_string_equal(escaped, cases[i][1]);
	}
}

static void a_shell_reads_a_quoted_word_back(void **state __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(awkward); i++) {
		char *quoted __free = pinfold_text_quote(awkward[i]);
		char *expected __free = pinfold_format("<%s>", awkward[i]);
		char *shown __free = pinfold_text_escape(quoted);
		char *output __free = NULL;
		FILE *shell;

		assert_string_equal(shown, quoted);
		setenv("WORD", quoted, 1);
		shell = popen("bash -c \"printf '<%s>' $WORD\"", "r");
		output = pinfold_fd_read(fileno(shell), 4096, NULL);
		assert_int_equal(pclose(shell), 0);
		assert_string_equal(output, expected);
	}
}

static void any_bytes_make_valid_json(void **state __maybe_unused)
{
	for (unsigned int bytes = 1; bytes <= 0xffff; bytes += bytes < 0x100 ? 1 : 7) {
		const char text[] = { bytes & 0xff, bytes >> 8, (char)0x80, 0 };

		for (int length = 1; length <= 3; length++) {
			char *part __free = pinfold_strndup(text, length);
			json_auto_t *expected = pinfold_text_json(part);
			struct pinfold_buffer out __buffer = {};
			json_auto_t *parsed = NULL;

			pinfold_text_add_json(&out, part);
			parsed = json_loads(pinfold_buffer_text(&out), JSON_DECODE_ANY, NULL);
			assert_true(json_equal(parsed, expected));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_what_a_terminal_would_obey),
		cmocka_unit_test(a_shell_reads_a_quoted_word_back),
		cmocka_unit_test(any_bytes_make_valid_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
