// SPDX-License-Identifier: GPL-2.0-only
/* Hosts have one spelling, and the proxy and the kernel read a rule alike. */
#include "policy_fixture.h"

#include "util/alloc.h"

static void a_host_has_one_spelling(void **state __maybe_unused)
{
	static const char *const same[][2] = {
		{ "Example.ORG.", "example.org" },
		{ "B\u00dccher.example", "xn--bcher-kva.example" },
		{ "example\u3002org", "example.org" },
		{ "0x7f.1", "127.0.0.1" },
		{ "2130706433", "127.0.0.1" },
		{ "[::FFFF:7f00:1]", "127.0.0.1" },
		{ "[2001:DB8:0::1]", "2001:db8::1" },
	};
	static const char *const wrong[] = {
		"",    ".",	    "a..b", "a.b..", "a b",	   "a/b",
		"a@b", "1.2.3.256", "[::1", "[",     "fe80::1%lo", "\xff.org",
	};
	struct pinfold_host host;

	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		assert_null(pinfold_host_parse(&host, same[i][0]));
		assert_string_equal(host.name, same[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_non_null(pinfold_host_parse(&host, wrong[i]));
}

static void doubtful_rules_are_refused(void **state __maybe_unused)
{
	static const char *const wrong[] = {
		"*",	       "a.*.org",   "*example.org", "*.10.0.0.1", "a.org:0",
		"a.org:65536", "a.org:",    "a.org:9-8",    "a.org:http", "a.org/x",
		"10.0.0.0/33", "010.0.0.1", "10.1",	    "5432",	  "[::]/129",
	};
	struct pinfold_hosts hosts = {};

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_non_null(pinfold_hosts_add(&hosts, "rule", wrong[i]));
	assert_int_equal(hosts.count, 0);
}

static void rules_cover_what_they_say(void **state)
{
	enum reach {
		CLOSED,
		OPEN,
		LASTING
	};
	static const struct {
		const char *host;
		uint16_t port;
		enum reach reach;
	} cases[] = {
		{ "git.example.com", 443, OPEN },
		{ "git.example.com", 80, OPEN },
		{ "git.example.com", 22, CLOSED },
		{ "x.git.example.com", 443, CLOSED },
		{ "a.b.example.org", 443, OPEN },
		{ "keep.example.org", 443, LASTING },
		{ "example.org", 443, CLOSED },
		{ "badexample.org", 443, CLOSED },
		{ "model.test", 443, LASTING },
		{ "unlisted.test", 443, CLOSED },
		{ "192.0.2.7", 5432, LASTING },
		{ "192.0.2.200", 5432, OPEN },
		{ "192.0.2.7", 5433, CLOSED },
		{ "192.0.3.1", 5432, CLOSED },
		{ "localhost", 6379, OPEN },
		{ "127.0.0.1", 6379, OPEN },
		{ "::1", 6379, OPEN },
		{ "127.0.0.2", 6379, CLOSED },
		{ "2001:db8::5", 8099, OPEN },
		{ "2001:db9::5", 8099, CLOSED },
		{ "2001:db9::5", 9, OPEN },
		{ "10.0.0.1", 9, CLOSED },
		{ "2001:db8::1", 443, OPEN },
		{ "198.51.100.1", 80, LASTING },
	};
	struct policy_fixture *fixture = *state;

	policy_fixture_load(
		fixture,
		"network:\n"
		"  allow: [git.example.com, '*.example.org:443', 192.0.2.0/24:5432,\n"
		"    localhost:6379, '[2001:db8::]/32:8000-8099', '::/0:9', '2001:db8::1']\n"
		"  model: [model.test, 198.51.100.1]\n"
		"  after_taint: [model, keep.example.org, unlisted.test, '192.0.2.0/25:*']\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		enum reach reach = CLOSED;
		struct pinfold_host host;
		int flags;

		assert_null(pinfold_host_parse(&host, cases[i].host));
		if (pinfold_hosts_find(&fixture->policy.hosts, &host, cases[i].port))
			reach = OPEN + pinfold_policy_outlasts_taint(&fixture->policy, &host,
								     cases[i].port);
		if (reach != cases[i].reach)
			fail_msg("%s:%d has reach %d", cases[i].host, cases[i].port, reach);
		if (!host.is_address)
			continue;
		flags = pinfold_dfa_find_address(&fixture->dfa, host.address, cases[i].port, true);
		assert_int_equal(flags < 0 ? CLOSED : OPEN + (flags & PINFOLD_ADDRESS_LASTING),
				 reach);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_host_has_one_spelling),
		cmocka_unit_test(doubtful_rules_are_refused),
		policy_test(rules_cover_what_they_say),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
