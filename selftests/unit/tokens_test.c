// SPDX-License-Identifier: GPL-2.0-only
/* The machine's own start-up files, which the host's tests of the command line can't change. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "util/lookup.h"
#include "survey/token_files.h"
#include "util/alloc.h"
#include "util/file.h"

static void the_machines_start_up_files_are_searched(void **state __maybe_unused)
{
	static const char *const files[][2] = {
		{ "etc/environment", "https_proxy=\"http://me:hunter@proxy:3128\"\r\n" },
		{ "etc/bash.bashrc", "shopt -s checkwinsize\n" },
		{ "etc/profile.d/lang.sh", "export LANG=C.UTF-8\n" },
		{ "etc/profile.d/ci.sh", "export CI_TOKEN=0123abcd\n" },
	};
	struct pinfold_facts facts __cleanup(pinfold_facts_release) = {};
	const struct pinfold_strv *closed = &facts.values[PINFOLD_FACT_STARTUP_TOKENS];
	char top[] = "/tmp/tokens.XXXXXX";
	int root __close = open(mkdtemp(top), O_PATH);

	assert_false(mkdirat(root, "etc", 0700) || mkdirat(root, "etc/profile.d", 0700));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_false(pinfold_file_replace(root, files[i][0], 0600, files[i][1],
						  strlen(files[i][1])));
	pinfold_tokens_survey(&facts, root);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlinkat(root, files[i][0], 0);
	unlinkat(root, "etc/profile.d", AT_REMOVEDIR);
	unlinkat(root, "etc", AT_REMOVEDIR);
	rmdir(top);

	assert_int_equal(closed->count, 3);
	assert_string_equal(closed->items[0], "/etc/environment");
	assert_string_equal(closed->items[1], "/etc/profile.d/ci.sh");
	assert_string_equal(closed->items[2], "/etc/profile");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_machines_start_up_files_are_searched),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
