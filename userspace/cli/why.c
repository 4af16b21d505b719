// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold why: says whether a label would be allowed an access, and by which rule. */
#include <getopt.h>
#include <paths.h>
#include <sys/stat.h>

#include "../../kmod/rights.h"
#include "cli/commands.h"
#include "cli/why_request.h"
#include "compiler/predict.h"
#include "held/permit.h"
#include "kernel/record.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/text.h"

#define EXIT_DENIED 1
#define EXIT_TROUBLE 2

struct access {
	const char *word;
	enum pinfold_op op;
	unsigned int want;
	enum pinfold_rule_kind grant; /* the kind of grant to look for first */
};

static const struct access accesses[] = {
	{ "read", PINFOLD_OP_READ, PINFOLD_RIGHT_READ, PINFOLD_RULE_READ },
	{ "write", PINFOLD_OP_WRITE, PINFOLD_RIGHT_WRITE, PINFOLD_RULE_WRITE },
	{ "exec", PINFOLD_OP_EXEC, PINFOLD_RIGHT_READ, PINFOLD_RULE_EXEC_ALLOW },
	{ "connect", PINFOLD_OP_CONNECT, PINFOLD_RIGHT_CONNECT, PINFOLD_RULE_SOCKET },
};

struct answer {
	char *target;
	enum pinfold_cause cause;
	struct pinfold_explanation why;
	const struct pinfold_rule *note; /* a watch or flag rule that matches */
	bool held; /* the change is let in, and waits for review */
};

static void release_answer(struct answer *answer)
{
	free(answer->target);
}

static struct pinfold_explanation explain_grant(const struct pinfold_rulebook *book,
						const struct access *access, const char *name)
{
	const struct pinfold_rule *rule = pinfold_rulebook_find(book, access->grant, name);

	for (size_t i = 0; !rule && i < book->count; i++)
		if (pinfold_rule_rights(book->rules[i]) & access->want &&
		    pinfold_rule_matches(book->rules[i], name))
			rule = book->rules[i];
	if (rule)
		return (struct pinfold_explanation){ .rule = rule->name, .reason = rule->reason };
	return (struct pinfold_explanation){ .rule = "base:listing",
					     .reason = "it leads to something readable" };
}

/* As for any program, in a folder that the run didn't make. */
static bool is_held(const struct pinfold_setup *setup, const struct pinfold_dfa *dfa,
		    const char *path)
{
	const struct pinfold_held_rules rules = {
		.policy = &setup->generation.policy,
		.book = &setup->generation.book,
		.dfa = dfa,
		.facts = &setup->context.facts,
		.launched = INT64_MAX,
	};
	struct pinfold_permit permit __permit = {};

	pinfold_permit_judge(&permit, &rules, path, S_IFREG, NULL);
	return permit.may_wait;
}

static void judge_path(const struct pinfold_setup *setup, const struct pinfold_dfa *dfa,
		       const struct access *access, const char *path, struct answer *answer)
{
	bool abstract = access->op == PINFOLD_OP_CONNECT && *path == '@';
	const char *alias = abstract ? NULL : pinfold_setup_alias(setup, path), *decisive;
	unsigned int want = access->want;

	answer->target = abstract ? pinfold_strdup(path) :
				    pinfold_context_name(&setup->context, path);
	decisive = answer->target;
	if (access->op == PINFOLD_OP_EXEC && dfa->table->flags & PINFOLD_TABLE_EXEC_LIST)
		want |= PINFOLD_RIGHT_EXEC;
	answer->cause = pinfold_predict_cause(dfa, decisive, want);
	if (alias) {
		unsigned int rights = pinfold_predict_rights(dfa, alias);
		enum pinfold_cause cause = pinfold_rights_judge(rights | want, want);

		if (cause > answer->cause) {
			answer->cause = cause;
			decisive = alias;
		}
	}
	if (answer->cause) {
		answer->why = pinfold_rulebook_explain(&setup->generation.book, access->op,
						       answer->cause, decisive);
		answer->held = access->op == PINFOLD_OP_WRITE &&
			       answer->cause < PINFOLD_CAUSE_DENY && is_held(setup, dfa, decisive);
		if (answer->held)
			answer->cause = PINFOLD_CAUSE_NONE;
		return;
	}
	answer->why = explain_grant(&setup->generation.book, access, decisive);
	if (access->op == PINFOLD_OP_READ || access->op == PINFOLD_OP_WRITE)
		answer->note = pinfold_rulebook_find(&setup->generation.book,
						     access->op == PINFOLD_OP_READ ?
							     PINFOLD_RULE_WATCH :
							     PINFOLD_RULE_FLAG,
						     decisive);
}

static int judge_host(const struct pinfold_setup *setup, const char *target, struct answer *answer,
		      struct pinfold_error *err)
{
	struct pinfold_hosts asked __cleanup(pinfold_hosts_release) = {};
	const char *fault = pinfold_hosts_add(&asked, "", target);
	const struct pinfold_host_rule *one = asked.rules, *rule;
	uint16_t port;
	bool ipv6;

	if (!fault && (one->wildcard || one->first_port != one->last_port ||
		       (one->host.is_address && one->prefix != 128)))
		fault = "ask about one host and one port";
	if (fault)
		return pinfold_error_set(err, "bad host '%s': %s", target, fault);
	port = one->first_port ?: 443;
	ipv6 = strchr(one->host.name, ':');
	answer->target = pinfold_format("%s%s%s:%u", ipv6 ? "[" : "", one->host.name,
					ipv6 ? "]" : "", port);
	rule = pinfold_hosts_find(&setup->generation.policy.hosts, &one->host, port);
	answer->cause = rule ? PINFOLD_CAUSE_NONE : PINFOLD_CAUSE_CLOSED;
	if (rule)
		answer->why = (struct pinfold_explanation){
			.rule = rule->name, .reason = "the policy names this host"
		};
	else
		answer->why = pinfold_rulebook_explain(NULL, PINFOLD_OP_CONNECT, answer->cause,
						       NULL);
	return 0;
}

/* As a shell finds it. A program that isn't installed is judged where it would be. */
static char *find_program(const char *name)
{
	char *folders __free = pinfold_strdup(getenv("PATH") ?: _PATH_DEFPATH);

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		char *path __free = pinfold_format("%s/%s", *folder ? folder : ".", name);
		struct stat status;

		if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
			return pinfold_take(path);
	}
	return pinfold_format("/usr/bin/%s", name);
}

static int judge(const struct pinfold_setup *setup, const struct access *access, const char *target,
		 struct answer *answer, struct pinfold_error *err)
{
	char *path __free = NULL;
	struct pinfold_dfa dfa;
	const char *fault = pinfold_dfa_verify(&dfa, setup->generation.table,
					       setup->generation.table_size);

	if (fault)
		return pinfold_error_set(err, "the compiled policy is unsound: %s", fault);
	if (access->op == PINFOLD_OP_CONNECT && !strchr("/@.~", *target))
		return judge_host(setup, target, answer, err);
	if (pinfold_text_starts(target, "~/") || !strcmp(target, "~"))
		path = pinfold_format("%s%s",
				      pinfold_facts_get(&setup->context.facts, PINFOLD_FACT_HOME),
				      target + 1);
	else if (access->op == PINFOLD_OP_EXEC && !strchr(target, '/'))
		path = find_program(target);
	judge_path(setup, &dfa, access, path ?: target, answer);
	return 0;
}

static void print_rule(const char *heading, const char *rule, const char *reason)
{
	char *line __free = pinfold_format("%s: %s (%s)", heading, rule, reason);
	char *escaped __free = pinfold_text_escape(line);

	printf("  %s\n", escaped);
}

static int print_answer(const struct answer *answer, const struct access *access,
			enum pinfold_mode mode)
{
	enum pinfold_verdict verdict = pinfold_cause_verdict(answer->cause, mode);
	char *target __free = pinfold_text_escape(answer->target);
	const struct pinfold_rule *note = answer->note;

	printf("%s %s %s\n", pinfold_verdict_name(verdict), access->word, target);
	print_rule("rule", answer->why.rule, answer->why.reason);
	if (answer->cause == PINFOLD_CAUSE_GUARD)
		puts("  guarded: a change is let in if it passes the check");
	if (answer->held)
		puts("  held: a change waits for review");
	if (note)
		print_rule(note->kind == PINFOLD_RULE_WATCH ? "watched" : "flagged", note->name,
			   note->reason);
	return verdict == PINFOLD_VERDICT_DENY ? EXIT_DENIED : EXIT_SUCCESS;
}

static int trouble(const struct pinfold_error *err)
{
	pinfold_error_print(err);
	return EXIT_TROUBLE;
}

static const struct access *find_access(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(accesses); i++)
		if (!strcmp(accesses[i].word, word))
			return &accesses[i];
	return NULL;
}

static int explain_request(const struct pinfold_setup *setup, const char *method, const char *url)
{
	static const char *const checks[] = {
		[PINFOLD_CALL_PUSH] = "a push is let through if each of its refs passes",
		[PINFOLD_CALL_GRAPHQL] =
			"a query is let through, and a mutation if 'graphql' names it",
		[PINFOLD_CALL_RENEWAL] = "only a renewal of the login is let through",
	};
	struct pinfold_request_answer request __cleanup(pinfold_request_answer_clear) = {};
	struct answer connection __cleanup(release_answer) = {};
	char *line __free = pinfold_format("%s %s", method, url);
	char *escaped __free = pinfold_text_escape(line);
	struct pinfold_error err;

	if (pinfold_why_request(setup, method, url, &request, &err) ||
	    judge_host(setup, request.server, &connection, &err))
		return trouble(&err);
	if (!request.rule || connection.cause)
		return print_answer(&connection, find_access("connect"),
				    setup->generation.policy.mode);
	printf("%s request %s\n", request.refusal.status ? "deny" : "allow", escaped);
	print_rule("rule", request.rule,
		   request.refusal.reason ?: "the credential may be used for it");
	if (!request.refusal.status && request.kind)
		printf("  checked: %s\n", checks[request.kind]);
	return request.refusal.status ? EXIT_DENIED : EXIT_SUCCESS;
}

int pinfold_cmd_why(int argc, char **argv)
{
	static const struct option options[] = {
		{ "policy", required_argument, NULL, 'p' },
		{ "mode", required_argument, NULL, 'm' },
		{ "workspace", required_argument, NULL, 'w' },
		{},
	};
	struct pinfold_strv policies __strv = {};
	struct pinfold_setup_options wanted = { .policies = &policies };
	struct pinfold_setup setup __setup = {};
	const struct access *access;
	int option, status = EXIT_SUCCESS;
	struct pinfold_error err;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'p')
			pinfold_strv_add(&policies, optarg);
		else if (option == 'm')
			wanted.mode = optarg;
		else if (option == 'w')
			wanted.workspace = optarg;
		else
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	}
	access = argc - optind >= 2 ? find_access(argv[optind]) : NULL;
	if (!access && (argc - optind != 3 || strcmp(argv[optind], "request")))
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);

	if (pinfold_setup_prepare(&setup, &wanted, &err) ||
	    pinfold_setup_compile(&setup, NULL, &err))
		return trouble(&err);
	if (!access)
		return explain_request(&setup, argv[optind + 1], argv[optind + 2]);
	while (++optind < argc) {
		struct answer answer __cleanup(release_answer) = {};

		if (judge(&setup, access, argv[optind], &answer, &err))
			return trouble(&err);
		status |= print_answer(&answer, access, setup.generation.policy.mode);
	}
	return status;
}
