// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/aliases.h"

#include "rules/dotfiles.h"
#include "rules/glob.h"
#include "rules/token.h"
#include "survey/folder_tree.h"
#include "survey/link_trust.h"
#include "survey/listings.h"
#include "util/lookup.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

/* These keep a launch quick, however much a folder holds. */
#define SCAN_DEPTH  3 /* levels beneath a restricted folder */
#define SCAN_BUDGET 256 /* names beneath its first level */

struct search {
	const struct pinfold_facts *facts;
	const struct pinfold_anchors *anchors;
	struct pinfold_rulebook *book;
	struct pinfold_objects *objects;
	struct pinfold_error *err;
	bool failed;
	int root;
	struct pinfold_strv bases; /* where "**" patterns are looked for */
	struct pinfold_folder *folders;
	struct pinfold_listings listings;
	struct pinfold_strv scanned;

	const struct pinfold_rule *rule; /* whose aliases are being found */
	struct pinfold_rule *targets; /* a copy of it, for the aliases */
	struct pinfold_rule *links; /* protects the links on the way to them */
	bool floating;
};

static const struct pinfold_strv *values(const struct search *search, enum pinfold_fact fact)
{
	return &search->facts->values[fact];
}

static bool covers(const struct pinfold_rule *rule, const char *path)
{
	char *folder __free = pinfold_format("%s/", path);

	return pinfold_rule_matches(rule, path) || pinfold_rule_matches(rule, folder);
}

static void add_pattern(struct pinfold_strv *patterns, const char *literal, const char *rest)
{
	char *pattern __free = pinfold_glob_join(literal, rest);

	pinfold_strv_add_unique(patterns, pattern);
}

/* Adds to @moved each of @patterns that lies beneath @from, rebased onto @to. */
static void move_patterns(const struct pinfold_strv *patterns, const char *from, const char *to,
			  struct pinfold_strv *moved)
{
	pinfold_strv_for_each(pattern, patterns) {
		const char *rest;
		char *start __free = pattern[0] == '/' ? pinfold_glob_split(pattern, &rest) : NULL;
		char *place __free = NULL;

		if (!start || !pinfold_path_within(start, from) || pinfold_text_ends(pattern, "/"))
			continue;
		place = pinfold_path_move(start, from, to);
		add_pattern(moved, place, rest);
	}
}

/* Makes the rule apply to @target as it does to @path. */
static void add_target(struct search *search, const char *path, const char *target,
		       const char *rest)
{
	const struct pinfold_rule *rule = search->rule;

	if (!search->targets) {
		search->targets = pinfold_rulebook_add_like(search->book, rule);
		/* A grant's exceptions apply to its aliases too. */
		if (!pinfold_rule_restricts(rule))
			move_patterns(&rule->except, "/", "/", &search->targets->except);
	}
	add_pattern(&search->targets->paths, target, rest);
	move_patterns(&rule->except, path, target, &search->targets->except);
}

static void keep_links(struct search *search, const struct pinfold_strv *links)
{
	const struct pinfold_rule *rule = search->rule;

	if (rule->kind < PINFOLD_RULE_GUARD)
		return;
	if (!search->links) {
		search->links = pinfold_rulebook_add_like(search->book, rule);
		search->links->kind = rule->kind >= PINFOLD_RULE_FIXED ? PINFOLD_RULE_FIXED :
									 PINFOLD_RULE_PROTECT;
		search->links->format = PINFOLD_GUARD_NONE;
		search->links->files_only = true;
	}
	pinfold_strv_for_each(link, links) {
		char *name __free = pinfold_anchors_name(search->anchors, link);

		add_pattern(&search->links->paths, name, "");
	}
}

static void add_hard_link(struct search *search, const char *path, const struct stat *st)
{
	char *name __free = NULL;
	int fd;

	if (S_ISDIR(st->st_mode) || st->st_nlink < 2 || search->rule->kind < PINFOLD_RULE_WATCH)
		return;
	name = pinfold_anchors_name(search->anchors, path);
	if (!pinfold_rule_matches(search->rule, name) &&
	    !(search->targets && pinfold_rule_matches(search->targets, name)))
		return;

	fd = pinfold_path_open(search->root, path, O_PATH);
	if (fd >= 0) {
		pinfold_objects_add(search->objects, PINFOLD_OBJECT_ALIAS, fd, name);
		/* The compiler may prune "**" patterns, but never a literal name. */
		add_target(search, name, name, "");
	} else if (errno != ENOENT) {
		pinfold_error_errno(search->err, "can't protect the hard links of %s", path);
		search->failed = true;
	}
}

/* A history file that is a link to /dev/null must not restrict /dev/null. */
static bool is_special(const struct search *search, const char *target)
{
	struct stat st;

	return pinfold_path_within(target, "/proc") ||
	       (!pinfold_path_stat(search->root, target, &st) && S_ISCHR(st.st_mode));
}

/* Keeps a readable dotfile readable when it is a link into a folder of dotfiles. */
static void keep_readable(struct search *search, const char *link, const char *target)
{
	struct pinfold_rulebook *book = search->book;
	const struct pinfold_rule *grant = pinfold_rulebook_find(book, PINFOLD_RULE_READ, link);

	/* A link that came with a repository opens nothing. */
	if (!grant || search->floating || search->rule->kind != PINFOLD_RULE_PROTECT ||
	    search->rule->personal || pinfold_project_holds(search->facts, link) ||
	    pinfold_path_among(link, values(search, PINFOLD_FACT_GIT_DIRS)) ||
	    pinfold_rulebook_find(book, PINFOLD_RULE_READ, target))
		return;
	add_pattern(&pinfold_rulebook_add_like(book, grant)->paths, target, "");
}

/* Handles a link that was found inside a restricted folder, and that no pattern names. */
static void add_inner_link(struct search *search, const char *link, const char *spelt)
{
	struct pinfold_strv links __strv = {};
	char *target __free = pinfold_path_resolve(search->root, link, &links);
	char *name __free = pinfold_anchors_name(search->anchors, target);
	struct stat st;
	bool exists = !pinfold_path_stat(search->root, target, &st);

	/* `npm link` and the like put a link to the project itself among a tool's files. */
	if (is_special(search, target) || !covers(search->rule, spelt) ||
	    pinfold_path_holds(target, &search->bases))
		return;
	/* A store such as Nix's can have thousands of links into it, and only root changes it. */
	if (search->rule->kind == PINFOLD_RULE_PROTECT && exists && geteuid() && !st.st_uid &&
	    !pinfold_facts_is_local(search->facts, target))
		return;

	if (!covers(search->rule, name)) {
		add_target(search, spelt, name, "");
		keep_readable(search, spelt, name);
	}
	if (links.count > 1 || !covers(search->rule, link))
		keep_links(search, &links);
	if (exists)
		add_hard_link(search, target, &st);
}

/* Looks at the @names in @folder, and adds the folders among them to @next. */
static void scan_names(struct search *search, const char *top, const char *spelt,
		       const char *folder, const struct pinfold_strv *names,
		       struct pinfold_strv *next)
{
	int fd __close = pinfold_path_open(search->root, folder, O_PATH);

	pinfold_strv_for_each(name, names) {
		char *path __free = NULL;
		struct stat st;

		if (fstatat(fd, name, &st, AT_SYMLINK_NOFOLLOW))
			continue;
		path = pinfold_path_join(folder, name);
		if (S_ISDIR(st.st_mode)) {
			pinfold_strv_take(next, pinfold_take(path));
		} else if (S_ISLNK(st.st_mode)) {
			char *link __free = pinfold_path_move(path, top, spelt);

			add_inner_link(search, path, link);
		} else {
			add_hard_link(search, path, &st);
		}
	}
}

/* Breadth first, so that the budget goes to the names nearest the top. */
static void scan(struct search *search, const char *top, const char *spelt)
{
	struct pinfold_strv level __strv = {};
	size_t budget = SCAN_BUDGET;

	pinfold_strv_add(&level, top);
	for (int depth = 0; depth < SCAN_DEPTH; depth++) {
		struct pinfold_strv next = {};

		for (size_t i = 0; i < level.count && budget; i++) {
			struct pinfold_strv names __strv = {};

			pinfold_path_list(search->root, level.items[i],
					  depth ? budget : PINFOLD_LISTING_MAX, &names);
			if (depth)
				budget -= names.count;
			scan_names(search, top, spelt, level.items[i], &names, &next);
		}
		pinfold_strv_clear(&level);
		level = next;
	}
}

/* Pinfold's hidden folders are never scanned: other labels' files must not add rules. */
static bool is_worth_scanning(struct search *search, const char *spelt, const char *folder)
{
	const struct pinfold_rule *rule = search->rule;

	return rule->kind >= PINFOLD_RULE_GUARD && !rule->files_only &&
	       !pinfold_path_among(folder, values(search, PINFOLD_FACT_PINFOLD_DATA)) &&
	       pinfold_facts_is_local(search->facts, spelt) &&
	       pinfold_strv_add_unique(&search->scanned, folder);
}

static bool is_granted(const struct search *search, const char *path)
{
	unsigned int wanted = pinfold_rule_rights(search->rule);

	return (pinfold_rulebook_rights(search->book, path) & wanted) == wanted;
}

/* Returns where @path leads, or NULL if the rule is not to hold there. */
static char *follow(struct search *search, const char *path, const char *rest)
{
	const struct pinfold_rule *rule = search->rule;
	struct pinfold_strv links __strv = {};
	char *target __free = pinfold_path_resolve(search->root, path, &links);
	const char *untrusted = pinfold_rule_restricts(rule) ?
					NULL :
					pinfold_link_find_untrusted(search->facts, search->anchors,
								    search->book, &links);

	if (pinfold_rule_restricts(rule)) {
		if (!rest[0] && !covers(rule, path))
			return NULL;
		/*
		 * Otherwise any user could plant a link that closes /usr, or the project, to
		 * every run.
		 */
		if (!rule->personal && pinfold_link_is_planted(search->root, &links))
			return NULL;
		keep_links(search, &links);
	} else if (untrusted) {
		if (rule->personal && !is_granted(search, target))
			pinfold_warn(
				"%s: not following %s, which an agent could have made; name %s",
				rule->name, untrusted, target);
		return NULL;
	}
	return is_special(search, target) ? NULL : pinfold_take(target);
}

static void expand(struct search *search, const char *path, const char *pattern);

/* Goes on with each name in @folder that the first component of @rest matches. */
static void expand_wildcard(struct search *search, const char *path, const char *folder,
			    const char *rest)
{
	size_t length = strchrnul(rest, '/') - rest;
	const char *after = rest + length + !!rest[length];
	struct pinfold_strv names;

	/*
	 * "**" is tried as zero folders and as one. At the top of a home or a project, only as
	 * zero.
	 */
	if (pinfold_component_is_deep(rest)) {
		expand(search, path, after);
		if (pinfold_strv_contains(&search->bases, folder))
			return;
		length = strlen("*");
	}

	names = pinfold_listings_match(&search->listings, folder, rest, length,
				       pinfold_rule_flags(search->rule));
	pinfold_strv_for_each(name, &names) {
		char *match __free = pinfold_path_join(path, name);

		expand(search, match, after);
	}
}

/* The general case of expand(): any component may be a link or a bind mount. */
static void expand_fully(struct search *search, const char *base, const char *pattern)
{
	char *whole __free = pinfold_glob_join(base, pattern);
	const char *rest;
	char *path __free = pinfold_glob_split(whole, &rest);
	char *target __free = NULL, *name __free = NULL;
	struct stat st;
	bool exists = !pinfold_path_stat(search->root, path, &st);

	if (!exists && errno == ELOOP) {
		target = follow(search, path, rest);
		if (!target)
			return;
		exists = !pinfold_path_stat(search->root, target, &st);
	} else {
		target = pinfold_strdup(path);
	}

	name = pinfold_anchors_name(search->anchors, target);
	if (strcmp(name, path))
		add_target(search, path, name, rest);
	if (!exists || !pinfold_rule_restricts(search->rule))
		return;

	if (!S_ISDIR(st.st_mode))
		add_hard_link(search, target, &st);
	else if (!rest[0] && is_worth_scanning(search, path, target))
		scan(search, target, path);
	else if (rest[0] && pinfold_facts_is_local(search->facts, path))
		expand_wildcard(search, path, target, rest);
}

/* Finds the aliases of the relative @pattern beneath @base. */
static void expand(struct search *search, const char *base, const char *pattern)
{
	const char *folder;

	switch (pinfold_folder_tree_descend(search->folders, base, &pattern, &folder)) {
	case PINFOLD_DESCENT_MISSING:
		break;
	case PINFOLD_DESCENT_WILDCARD:
		if (pinfold_rule_restricts(search->rule) &&
		    pinfold_facts_is_local(search->facts, folder))
			expand_wildcard(search, folder, folder, pattern);
		break;
	case PINFOLD_DESCENT_OTHER:
		expand_fully(search, base, pattern);
	}
}

static void search_rule(struct search *search, const struct pinfold_rule *rule)
{
	search->rule = rule;
	search->targets = NULL;
	search->links = NULL;
	pinfold_strv_clear(&search->scanned);

	pinfold_strv_for_each(pattern, &rule->paths) {
		const char *floating = pinfold_glob_floating(pattern);

		/* A pattern for a folder alone covers no content, so it has no aliases. */
		if (pinfold_text_ends(pattern, "/"))
			continue;
		search->floating = floating;
		if (!floating && pattern[0] == '/')
			expand(search, "/", pattern + 1);
		else if (floating && pinfold_rule_restricts(rule))
			pinfold_strv_for_each(base, &search->bases)
				expand(search, base, floating);
	}
}

static void find_bases(struct search *search)
{
	static const enum pinfold_fact bases[] = {
		PINFOLD_FACT_HOME,
		PINFOLD_FACT_WORKSPACE,
		PINFOLD_FACT_REPOSITORY,
	};

	for (size_t i = 0; i < ARRAY_SIZE(bases); i++)
		pinfold_strv_for_each(path, values(search, bases[i]))
			pinfold_strv_add_unique(&search->bases, path);
}

int pinfold_aliases_add(const struct pinfold_facts *facts, const struct pinfold_anchors *anchors,
			struct pinfold_rulebook *book, struct pinfold_objects *objects,
			struct pinfold_error *err)
{
	struct search search = {
		.facts = facts,
		.anchors = anchors,
		.book = book,
		.objects = objects,
		.err = err,
		.root = pinfold_anchors_root(anchors),
		.listings.root = pinfold_anchors_root(anchors),
		.folders = pinfold_folder_tree_new(anchors),
	};
	size_t count = book->count;

	find_bases(&search);
	/* Grants go last, because whether a grant may follow a link depends on the restrictions. */
	for (int kind = PINFOLD_RULE_KINDS - 1; kind >= 0; kind--)
		for (size_t i = 0; i < count; i++)
			if ((int)book->rules[i]->kind == kind)
				search_rule(&search, book->rules[i]);
	/* A grant may have led to a home through a link or a mount. */
	pinfold_dotfiles_exclude(book, facts);

	pinfold_folder_tree_free(search.folders);
	pinfold_listings_release(&search.listings);
	pinfold_strv_clear(&search.bases);
	pinfold_strv_clear(&search.scanned);
	return search.failed ? -1 : 0;
}
