// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/flags.h"

#include "git/remote_addresses.h"
#include "reader/load.h"
#include "summary/format.h"
#include "survey/wide_folders.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define FLAGS_MAX 32
/* This many paths in one folder are replaced by the folder. */
#define SIBLINGS_MAX 3

/* Those of toolchains and forges. */
static const char *const presets[] = { "browsers", "node", "python",	 "rust",   "go",
				       "java",	   "yarn", "pre-commit", "github", "gitlab" };

static bool could_be_held(const struct pinfold_summary_input *input,
			  const struct pinfold_entry *entry, const char *subject)
{
	bool is_folder = entry->flags & PINFOLD_RECORD_DIRECTORY;
	struct pinfold_permit permit __permit = {};

	/* A reason means that holding it was tried, or that a guard has judged its content. */
	if (!input->rules || !pinfold_op_is_change(entry->op) || entry->reason[0] ||
	    entry->op == PINFOLD_OP_LINK || entry->op == PINFOLD_OP_SYMLINK ||
	    (is_folder && entry->op != PINFOLD_OP_MKDIR && entry->op != PINFOLD_OP_DELETE))
		return false;
	pinfold_permit_judge(&permit, input->rules, subject, is_folder ? S_IFDIR : S_IFREG, NULL);
	return permit.holdable && !permit.guarded && !strcmp(permit.rule->name, entry->rule);
}

/* The folder of @path, or NULL if that is too wide to advise. */
static char *folder_of(const struct pinfold_facts *facts, const char *path)
{
	char *folder __free = pinfold_path_parent(path);

	return pinfold_path_within(path, "/dev") || pinfold_folder_is_wide_here(facts, folder) ?
		       NULL :
		       pinfold_take(folder);
}

/* The kernel may ask about O_CREAT before it has looked for the file. */
static bool wanted_new_name(const struct pinfold_entry *entry, const char *path)
{
	return entry->op == PINFOLD_OP_MKDIR ||
	       (entry->op == PINFOLD_OP_CREATE &&
		(entry->verdict != PINFOLD_VERDICT_DENY || access(path, F_OK)));
}

struct pinfold_flag pinfold_flag_for(const struct pinfold_summary_input *input,
				     const struct pinfold_entry *entry)
{
	const char *subject = pinfold_entry_subject(entry);
	bool closed = !strcmp(entry->rule, "base:closed"), path = subject[0] == '/';
	/* Set if the proxy allowed a name but refused the address that it resolved to. */
	const char *address = json_string_value(json_object_get(entry->json, "address"));
	const char *option = NULL;
	char *folder = NULL;

	if (entry->flags & PINFOLD_RECORD_TRUNCATED)
		return (struct pinfold_flag){};
	if (entry->op == PINFOLD_OP_CONNECT &&
	    (closed || address || !strcmp(entry->rule, "base:outside"))) {
		option = path || subject[0] == '@' ? "--socket" : "--host";
	} else if (closed && path && pinfold_op_is(entry->op, PINFOLD_CLASS_READ)) {
		option = "--read";
	} else if (closed && path && pinfold_op_is_change(entry->op)) {
		option = "--write";
		/* A new file's name is often random, and is then renamed. */
		if (wanted_new_name(entry, subject))
			folder = folder_of(input->facts, subject);
	} else if (could_be_held(input, entry, subject)) {
		option = "--hold";
	}
	return (struct pinfold_flag){ option, option ?
						      folder ?: pinfold_strdup(address ?: subject) :
						      NULL };
}

static bool covers(const char *option, const char *target, const struct pinfold_flag *flag)
{
	return !strcmp(option, flag->option) && pinfold_path_within(flag->target, target);
}

static size_t count_covered(const struct pinfold_flags *flags, const char *option,
			    const char *target)
{
	size_t count = 0;

	for (size_t i = 0; target && i < flags->count; i++)
		count += covers(option, target, &flags->items[i]);
	return count;
}

static void drop_covered(struct pinfold_flags *flags, const struct pinfold_flag *wider)
{
	size_t kept = 0;

	for (size_t i = 0; i < flags->count; i++) {
		if (covers(wider->option, wider->target, &flags->items[i]))
			free(flags->items[i].target);
		else
			flags->items[kept++] = flags->items[i];
	}
	flags->count = kept;
}

bool pinfold_flags_add(struct pinfold_flags *flags, const struct pinfold_summary_input *input,
		       const struct pinfold_entry *entry)
{
	struct pinfold_flag flag = pinfold_flag_for(input, entry);
	char *target __free = flag.target, *folder __free = NULL;
	size_t siblings;

	if (!target || flags->count == FLAGS_MAX)
		return false;
	for (size_t i = 0; i < flags->count; i++)
		if (covers(flags->items[i].option, flags->items[i].target, &flag))
			return false;
	if (!strcmp(flag.option, "--read") || !strcmp(flag.option, "--write"))
		folder = folder_of(input->facts, target);
	siblings = count_covered(flags, flag.option, folder);
	flag.target = siblings + 1 >= SIBLINGS_MAX ? pinfold_take(folder) : pinfold_take(target);
	drop_covered(flags, &flag);
	*pinfold_append(flags->items, flags->count) = flag;
	return !siblings;
}

static bool opens_host(const struct pinfold_policy *preset, const char *target)
{
	const char *port = strrchr(target, ':');
	char *name __free = port ? pinfold_strndup(target, port - target) : NULL;
	struct pinfold_host host;

	return name && !pinfold_host_parse(&host, name) &&
	       pinfold_hosts_find(&preset->hosts, &host, strtoul(port + 1, NULL, 10));
}

/* A forge's preset also lends a token, which only a project on that forge has a use for. */
static bool suits_project(const struct pinfold_policy *preset, const struct pinfold_facts *facts)
{
	json_auto_t *remotes = preset->credentials ? pinfold_remote_addresses_read(facts) : NULL;

	for (size_t i = 0; i < json_array_size(remotes); i++) {
		char *target __free =
			pinfold_format("%s:443",
				       pinfold_json_string(json_array_get(remotes, i), "host"));

		if (opens_host(preset, target))
			return true;
	}
	return !preset->credentials;
}

static bool opens_path(const struct pinfold_policy *preset, const struct pinfold_facts *facts,
		       const char *target)
{
	struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};

	return preset->rules.count &&
	       !pinfold_policy_resolve(preset, facts, &book, &(struct pinfold_error){}) &&
	       pinfold_rulebook_find(&book, PINFOLD_RULE_READ, target);
}

/* Sets the item of @fits for each flag that the preset @name makes needless. */
static void try_preset(const struct pinfold_flags *flags, const struct pinfold_summary_input *input,
		       const char *name, const char **fits)
{
	const struct pinfold_policy_dirs dirs = { .presets = input->preset_dir };
	struct pinfold_policy preset __cleanup(pinfold_policy_release) = {};

	if (pinfold_policy_read_alone(&preset, &dirs, name, &(struct pinfold_error){}))
		return;
	for (size_t i = 0; i < flags->count; i++) {
		const struct pinfold_flag *flag = &flags->items[i];

		if ((!strcmp(flag->option, "--host") && opens_host(&preset, flag->target) &&
		     suits_project(&preset, input->facts)) ||
		    (!strcmp(flag->option, "--read") &&
		     opens_path(&preset, input->facts, flag->target)))
			fits[i] = name;
	}
}

char *pinfold_flags_format(const struct pinfold_flags *flags,
			   const struct pinfold_summary_input *input)
{
	struct pinfold_strv words __strv = {};
	const char *fits[FLAGS_MAX] = {};

	for (size_t i = 0; i < ARRAY_SIZE(presets); i++)
		try_preset(flags, input, presets[i], fits);
	for (size_t i = 0; i < flags->count; i++) {
		const struct pinfold_flag *flag = &flags->items[i];
		char *shown __free = *flag->target == '/' ?
					     pinfold_format_path(input->facts, flag->target) :
					     pinfold_text_quote(flag->target);
		char *word __free = pinfold_format("%s %s", fits[i] ? "--policy" : flag->option,
						   fits[i] ?: shown);

		pinfold_strv_add_unique(&words, word);
	}
	return pinfold_strv_join(&words, " ");
}

void pinfold_flags_clear(struct pinfold_flags *flags)
{
	for (size_t i = 0; i < flags->count; i++)
		free(flags->items[i].target);
	free(flags->items);
}
