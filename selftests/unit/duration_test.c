// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/duration.h"
#include "util/macros.h"

static void adds_up_its_parts(void **state __maybe_unused)
{
	static const struct {
		const char *text;
		int seconds;
	} cases[] = {
		{ "90s", 90 },	   { "10m", 600 },    { "2h", 7200 },	{ "7d", 604800 },
		{ "1h30m", 5400 }, { "30m1h", 5400 }, { "1m1m", 120 },	{ "0h05s", 5 },
		{ "010m", 600 },   { "0s", 0 },	      { " +10m", 600 }, { "\t5s", 5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(pinfold_duration_parse(cases[i].text), cases[i].seconds);
}

static void never_wraps_around(void **state __maybe_unused)
{
	assert_int_equal(pinfold_duration_parse("4294967297s"), INT_MAX);
	assert_int_equal(pinfold_duration_parse("49711d"), INT_MAX);
	assert_int_equal(pinfold_duration_parse("99999999999999999999999d2s"), INT_MAX);
}

static void refuses_other_text(void **state __maybe_unused)
{
	static const char *const cases[] = {
		"",	 " ",	 "+",	"10",	"m",  "1h30", "-1s",
		"1h-1s", "1.5h", "10M", "10ms", "1w", "0x1s", "1h 30m",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (pinfold_duration_parse(cases[i]) != -1)
			fail_msg("'%s' was accepted", cases[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(adds_up_its_parts),
		cmocka_unit_test(never_wraps_around),
		cmocka_unit_test(refuses_other_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
