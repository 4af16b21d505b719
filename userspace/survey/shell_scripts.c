// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/shell_scripts.h"

#include "rules/pattern.h"
#include "util/lookup.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/file.h"
#include "util/path.h"
#include "util/shell.h"
#include "util/text.h"

#define FILES_MAX 2048
#define FILE_BYTES_MAX (4 << 20)
#define LISTED_MAX 20000 /* names, in all folders together */
#define DEPTH_MAX 64 /* of files and substitutions within each other */
#define STEPS_MAX 200000 /* commands and values, since substitutions can be read twice over */
#define VARIABLES_MAX 4096
#define VALUES_MAX 64 /* that a variable keeps from earlier assignments */

/* Each list has a space on both sides of every word. */
#define KEYWORDS " if then elif else do while until and or not begin { ! builtin command exec time "
#define DECLARERS " export local declare typeset readonly "
#define SOURCERS " source . \\. source_env source_env_if_exists dotenv dotenv_if_exists "
#define INTERPRETERS " sh bash dash zsh fish python python3 perl ruby node "

/* How a file is used. */
enum use {
	USE_SOURCE,
	USE_INPUT, /* of a command whose output is evaluated, if there is such a file */
	USE_PROGRAM, /* if there is such a program */
};

/* One file's text. */
struct reading {
	struct pinfold_scripts *scripts;
	char *function; /* the last one to be defined */
	bool evaluated; /* the shell runs what this text prints */
};

static bool is_one_of(const char *word, const char *list)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at + 1, word));)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

static bool take_step(struct pinfold_scripts *scripts)
{
	bool allowed = scripts->depth <= DEPTH_MAX && scripts->steps++ < STEPS_MAX;

	scripts->incomplete |= !allowed;
	return allowed;
}

/* Only root can change the system's folders, and /dev and /proc hold no scripts. */
static bool is_system(const char *path)
{
	static const char *const folders[] = { "/dev",	   "/proc",	"/etc",	    "/bin",
					       "/sbin",	   "/nix",	"/usr/bin", "/usr/sbin",
					       "/usr/lib", "/usr/share" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (pinfold_path_within(path, folders[i]))
			return true;
	return false;
}

static bool is_file(const struct pinfold_scripts *scripts, const char *pattern, mode_t mode)
{
	const char *rest;
	char *path __free = pinfold_glob_split(pattern, &rest);
	char *target __free = *rest ? NULL : pinfold_path_resolve(scripts->root, path, NULL);
	struct stat st;

	return target && !pinfold_path_stat(scripts->root, target, &st) && S_ISREG(st.st_mode) &&
	       st.st_mode & mode;
}

/* Adds the resolved patterns for @value, in which an unknown part may be any name. */
static void resolve(const struct pinfold_scripts *scripts, const char *value,
		    struct pinfold_strv *resolved)
{
	struct pinfold_strv patterns __strv = {};
	struct pinfold_buffer text __buffer = {};
	struct pinfold_error ignored;

	if (!*value || *value == PINFOLD_EXPAND_UNKNOWN)
		return;
	if (*value != '/') {
		char *folder __free = pinfold_glob_escape(scripts->folder);

		pinfold_buffer_printf(&text, "%s/", folder);
	}
	for (const char *at = value; *at; at++) {
		if (*at != PINFOLD_EXPAND_UNKNOWN)
			pinfold_buffer_add(&text, at, 1);
		else if (text.data[text.length - 1] != '*' && at[1] != '*')
			pinfold_buffer_puts(&text, "*");
	}
	if (pinfold_pattern_parse(pinfold_buffer_text(&text), PINFOLD_RULE_PROTECT, &patterns,
				  &ignored))
		return;
	pinfold_strv_for_each(written, &patterns) {
		char *pattern __free = pinfold_glob_join("/", written);
		const char *rest;
		char *start __free = pinfold_glob_split(pattern, &rest);
		bool vague = strchr(value, PINFOLD_EXPAND_UNKNOWN) && *rest == '*' &&
			     strchr("/", rest[1]) && pinfold_path_holds(start, scripts->wide);

		if (!vague && start[1] && !is_system(start))
			pinfold_strv_add_unique(resolved, pattern);
	}
}

static void use_value(struct pinfold_scripts *scripts, const char *value, enum use use)
{
	struct pinfold_strv patterns __strv = {};

	resolve(scripts, value, &patterns);
	pinfold_strv_for_each(pattern, &patterns) {
		if (use != USE_SOURCE &&
		    !is_file(scripts, pattern, use == USE_PROGRAM ? 0111 : 0444))
			continue;
		pinfold_strv_add_unique(&scripts->runs, pattern);
		if (use != USE_PROGRAM)
			pinfold_scripts_read(scripts, pattern);
	}
}

/* Uses each file that @word, followed by the pattern @ending, may name. */
static void use_word(struct pinfold_scripts *scripts, const char *word, const char *ending,
		     enum use use)
{
	struct pinfold_strv values __strv = {};

	pinfold_expand_word(&scripts->scope, word, &values);
	pinfold_strv_for_each(value, &values) {
		char *whole __free = pinfold_format("%s%s", value, ending);

		if (*value && (use != USE_PROGRAM || strchr(value, '/')) && take_step(scripts))
			use_value(scripts, whole, use);
	}
}

void pinfold_scripts_source(struct pinfold_scripts *scripts, const char *word)
{
	use_word(scripts, word, "", USE_SOURCE);
}

static void add_to_path(struct pinfold_scripts *scripts, char *entries)
{
	for (char *entry; (entry = strsep(&entries, ":"));) {
		const char *rest;
		char *folder __free = pinfold_glob_split(entry, &rest);

		if (*entry && !*rest && !strchr(entry, PINFOLD_EXPAND_UNKNOWN))
			pinfold_strv_add_unique(&scripts->path, folder);
	}
}

static void assign(struct pinfold_scripts *scripts, const char *name, char *const *words)
{
	struct pinfold_strv values __strv = {};
	struct pinfold_strv *kept;

	for (; *words; words++) {
		pinfold_expand_word(&scripts->scope, *words, &values);
		/* Functions and completions are loaded from these when they are first used. */
		if (is_one_of(name, " fpath fish_function_path fish_complete_path "))
			use_word(scripts, *words, "/*", USE_SOURCE);
		if (is_one_of(name, " BASH_ENV PYTHONSTARTUP INPUTRC "))
			pinfold_scripts_source(scripts, *words);
	}
	if (is_one_of(name, " PATH path fish_user_paths ")) {
		pinfold_strv_for_each(value, &values)
			if (*name == 'P' || *value == '/')
				add_to_path(scripts, value);
		if (*name != 'p')
			return;
	}
	if (scripts->scope.count >= VARIABLES_MAX || is_one_of(name, " HOME PWD fpath ")) {
		scripts->incomplete |= scripts->scope.count >= VARIABLES_MAX;
		return;
	}
	kept = pinfold_scope_values(&scripts->scope, name);
	for (size_t i = 0; i < kept->count && values.count < VALUES_MAX; i++)
		pinfold_strv_add_unique(&values, kept->items[i]);
	pinfold_strv_clear(kept);
	pinfold_strv_add_all(kept, &values);
}

/* NAME=VALUE, NAME+=VALUE or NAME=(VALUE...). False if @word is none of these. */
static bool read_assignment(struct pinfold_scripts *scripts, const char *word)
{
	size_t length = strspn(word, PINFOLD_ALNUM "_");
	const char *value = word + length + (word[length] == '+');
	struct pinfold_strv items __strv = {};
	char *name __free = NULL;

	if (!length || *value++ != '=')
		return false;
	if (*value == '(') {
		char *inside __free = pinfold_shell_inside(value);
		const char *cursor = inside;

		pinfold_shell_next_command(&cursor, &items);
	} else {
		pinfold_strv_add(&items, value);
	}
	name = pinfold_strndup(word, length);
	if (items.count)
		assign(scripts, name, items.items);
	return true;
}

static void read_text(struct pinfold_scripts *scripts, const char *text, bool evaluated);

static void read_substitutions(struct pinfold_scripts *scripts, const char *word, bool evaluated)
{
	for (const char *at = word; (at = strpbrk(at, "(`")); at = pinfold_shell_skip(at)) {
		char *inside __free = pinfold_shell_inside(at);

		if (at == word || at[-1] != '=' || *at == '`')
			read_text(scripts, inside, evaluated);
	}
}

static char *const *skip_options(char *const *words)
{
	while (*words && **words == '-')
		words++;
	return words;
}

static void read_source(struct reading *reading, const char *command, char *const *arguments)
{
	struct pinfold_scripts *scripts = reading->scripts;
	const char *word = *arguments ?: pinfold_text_starts(command, "dotenv") ? ".env" : NULL;

	if (!word)
		return;
	pinfold_scripts_source(scripts, word);
	if (pinfold_text_starts(command, "source_env"))
		use_word(scripts, word, "/.envrc", USE_INPUT);
	if (reading->function && (strstr(word, "$1") || strstr(word, "${1") || strstr(word, "$@") ||
				  strstr(word, "$argv")))
		pinfold_strv_add_unique(&scripts->loaders, reading->function);
}

/* Direnv evaluates these files again whenever they change, without asking the user. */
static void read_use(struct pinfold_scripts *scripts, const char *what, const char *where)
{
	if (!strcmp(what, "flake")) {
		char *folder __free = pinfold_strndup(where ?: ".", strcspn(where ?: ".", "#"));

		if (!strchr(folder, ':'))
			use_word(scripts, folder, "/flake.{nix,lock}", USE_SOURCE);
	} else if (!strcmp(what, "nix")) {
		pinfold_scripts_source(scripts, where ?: "{shell,default}.nix");
	} else if (!strcmp(what, "devenv")) {
		pinfold_scripts_source(scripts, "devenv.{nix,local.nix,yaml,lock}");
	}
}

static void read_command(struct reading *reading, char *const *words);

/* "in WORD...", or zsh's "(WORD...) COMMAND". */
static void read_loop(struct reading *reading, const char *name, char *const *words)
{
	struct pinfold_scripts *scripts = reading->scripts;
	char *assignment __free = pinfold_format("%s=%s", name, words[0]);

	if (scripts->scope.count < VARIABLES_MAX)
		pinfold_strv_clear(pinfold_scope_values(&scripts->scope, name));
	if (!strcmp(words[0], "in")) {
		assign(scripts, name, words + 1);
		return;
	}
	read_assignment(scripts, assignment);
	scripts->depth++;
	if (take_step(scripts))
		read_command(reading, words + 1);
	scripts->depth--;
}

static void read_arguments(struct reading *reading, const char *command, char *const *arguments)
{
	struct pinfold_scripts *scripts = reading->scripts;
	const char *first = *arguments;

	if (is_one_of(command, SOURCERS) || pinfold_strv_contains(&scripts->loaders, command)) {
		read_source(reading, command, arguments);
	} else if (!first) {
		return;
	} else if (is_one_of(command, DECLARERS)) {
		for (; *arguments; arguments++)
			read_assignment(scripts, *arguments);
	} else if (is_one_of(command, " set setenv ")) {
		assign(scripts, first, arguments + 1);
	} else if (!strcmp(command, "for") && arguments[1]) {
		read_loop(reading, first, arguments + 1);
	} else if (is_one_of(command, " PATH_add fish_add_path ")) {
		assign(scripts, "PATH", arguments);
	} else if (is_one_of(command, " eval emulate ")) {
		for (; *arguments; arguments++) {
			char *inside __free = strchr("'\"", **arguments) ?
						      pinfold_shell_inside(*arguments) :
						      NULL;

			if (inside)
				read_text(scripts, inside, false);
		}
	} else if (!strcmp(command, "use")) {
		read_use(scripts, first, *skip_options(arguments + 1));
	} else if (reading->evaluated || is_one_of(command, INTERPRETERS)) {
		do
			use_word(scripts, *arguments, "", USE_INPUT);
		while (reading->evaluated && *++arguments);
	}
}

/* NAME(), NAME () or "function NAME". Returns how many of @words that takes. */
static size_t read_function(struct reading *reading, char *const *words)
{
	bool keyword = !strcmp(words[0], "function") && words[1];
	const char *name = words[keyword];

	if (!keyword && !strstr(name, "()") && !(words[1] && pinfold_text_starts(words[1], "()")))
		return 0;
	free(reading->function);
	reading->function = pinfold_strndup(name, strcspn(name, "("));
	return keyword || !strstr(name, "()") ? 2 : 1;
}

static void read_command(struct reading *reading, char *const *words)
{
	struct pinfold_scripts *scripts = reading->scripts;
	char *const *at = words;
	size_t taken;

	for (; *at; at += taken) {
		bool prefix = is_one_of(*at, KEYWORDS) || read_assignment(scripts, *at);

		taken = prefix ? 1 : read_function(reading, at);
		if (!taken)
			break;
	}
	for (; *words; words++)
		read_substitutions(scripts, *words, *at && is_one_of(*at, " eval source . "));
	if (!*at)
		return;
	if (strpbrk(*at, "/$"))
		use_word(scripts, *at, "", reading->evaluated && !at[1] ? USE_INPUT : USE_PROGRAM);
	/* A wrapper, such as zsh-defer or bass. */
	if (at[1] && at[2] && !strcmp(at[1], "source"))
		at++;
	read_arguments(reading, *at, skip_options(at + 1));
}

static void read_text(struct pinfold_scripts *scripts, const char *text, bool evaluated)
{
	struct reading reading = { .scripts = scripts, .evaluated = evaluated };
	struct pinfold_strv words __strv = {};

	scripts->depth++;
	while (take_step(scripts) && pinfold_shell_next_command(&text, &words))
		read_command(&reading, words.items);
	scripts->depth--;
	free(reading.function);
}

static void read_file(struct pinfold_scripts *scripts, const char *path)
{
	int fd __close = pinfold_path_open_file(scripts->root, path);
	char *target __free = NULL, *text __free = NULL;
	struct pinfold_strv outer = scripts->scope.self;

	if (fd < 0 || pinfold_strv_contains(&scripts->files, path))
		return;
	text = scripts->files.count < FILES_MAX ? pinfold_fd_read(fd, FILE_BYTES_MAX, NULL) : NULL;
	if (!text) {
		scripts->incomplete = true;
		return;
	}
	pinfold_strv_add(&scripts->files, path);
	if (pinfold_credential_in(text))
		pinfold_strv_add(&scripts->credentials, path);

	target = pinfold_path_resolve(scripts->root, path, NULL);
	scripts->scope.self = (struct pinfold_strv){};
	pinfold_strv_take(&scripts->scope.self, pinfold_glob_escape(path));
	pinfold_strv_take(&scripts->scope.self, pinfold_glob_escape(target));
	read_text(scripts, text + (pinfold_text_starts(text, "\ufeff") ? 3 : 0), false);
	pinfold_strv_clear(&scripts->scope.self);
	scripts->scope.self = outer;
}

void pinfold_scripts_read(struct pinfold_scripts *scripts, const char *pattern)
{
	const char *rest;
	char *start __free = pinfold_glob_split(pattern, &rest);
	char *folder __free = NULL, *component __free = NULL;
	bool deep = pinfold_text_starts(rest, "**/");
	const char *after = strchrnul(rest, '/');
	struct pinfold_strv names __strv = {};

	if (!*rest) {
		read_file(scripts, start);
		return;
	}
	if (deep) {
		char *here __free = pinfold_glob_join(start, after);

		pinfold_scripts_read(scripts, here);
	}
	folder = pinfold_path_resolve(scripts->root, start, NULL);
	pinfold_path_list(scripts->root, folder, LISTED_MAX - scripts->listed, &names);
	scripts->listed += names.count;
	scripts->incomplete |= scripts->listed == LISTED_MAX;
	component = pinfold_format("/%.*s", (int)(after - rest) - deep, rest);
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(name, &names) {
		char *entry __free = pinfold_format("/%s", name);
		char *path __free = pinfold_path_join(start, name);
		char *real __free = pinfold_path_join(folder, name);
		char *next __free = pinfold_glob_join(path, deep ? rest : after);

		/* As in the shells, "**" enters no link and no hidden folder. */
		if (deep ? *name != '.' && pinfold_path_is_folder(scripts->root, real) :
			   pinfold_glob_match(component, entry, 0) >= 0)
			pinfold_scripts_read(scripts, next);
	}
}

void pinfold_scripts_release(struct pinfold_scripts *scripts)
{
	pinfold_scope_release(&scripts->scope);
	pinfold_strv_clear(&scripts->runs);
	pinfold_strv_clear(&scripts->path);
	pinfold_strv_clear(&scripts->files);
	pinfold_strv_clear(&scripts->credentials);
	pinfold_strv_clear(&scripts->loaders);
}
