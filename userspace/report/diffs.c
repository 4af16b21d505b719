// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/diffs.h"

#include "diff/git_folder.h"
#include "diff/parts.h"
#include "diff/printer.h"
#include "report/folding.h"
#include "report/row.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define FILES_MAX 2000
#define FILE_BYTES_MAX (1 << 20) /* of either version */
#define READ_BYTES_MAX (64 << 20) /* of all files */
#define TEXT_BYTES_MAX (100 << 10) /* of one diff */
#define PAGE_BYTES_MAX (8 << 20) /* of all diffs */

#define SEE_DIFF "`pinfold diff` shows"

struct diffs {
	struct pinfold_account *account;
	const struct pinfold_logged_rules *logged;
	const json_t *watched;
	json_t *files, *notes;
	size_t chosen, read_bytes, page_bytes;
	size_t in_packages, too_many;
};

static char *shorten(const struct diffs *diffs, const char *path)
{
	return pinfold_logged_rules_shorten(diffs->logged, path);
}

static void set_note(json_t *file, const char *note)
{
	json_object_set_new(file, "note", pinfold_row_text(note));
}

static json_t *add_file(struct diffs *diffs, const char *kind, const char *name, const char *note)
{
	json_t *file = json_pack("{ss, so, ss}", "kind", kind, "name", pinfold_row_text(name),
				 "text", "");

	set_note(file, note);
	json_array_append_new(diffs->files, file);
	return file;
}

static void add_without_text(struct diffs *diffs, const struct pinfold_change *change,
			     const char *why)
{
	char *name __free = shorten(diffs, change->path);
	char *note __free = pinfold_format("Not shown: %s.", why);

	add_file(diffs, pinfold_change_verb(change), name, note);
}

static bool has_secret_name(const struct diffs *diffs, const char *path)
{
	return json_object_get(diffs->watched, path) ||
	       pinfold_rulebook_find(&diffs->logged->book, PINFOLD_RULE_WATCH, path) ||
	       pinfold_rulebook_find(&diffs->logged->book, PINFOLD_RULE_DENY, path);
}

/* A secret stays one when it is renamed or linked. */
static bool had_secret_name(const struct diffs *diffs, const struct pinfold_status *file)
{
	const struct pinfold_account *account = diffs->account;

	for (size_t i = pinfold_account_first_file(account, file->inode);
	     i < account->file_count && account->files[i]->status.inode == file->inode; i++)
		if (pinfold_status_same_inode(&account->files[i]->status, file) &&
		    has_secret_name(diffs, account->files[i]->path))
			return true;
	return false;
}

static bool holds_credential(int file)
{
	int fd __close = file;

	return fd >= 0 && pinfold_credential_in_file(fd);
}

/* Returns why the page must not have @change's text, or NULL. */
static const char *withhold(const struct diffs *diffs, const struct pinfold_change *change)
{
	const struct pinfold_status *kept = &change->kept.status, *now = &change->now.status;

	if (has_secret_name(diffs, change->path) || had_secret_name(diffs, now))
		return "it may hold a secret; " SEE_DIFF " it";
	if (kept->size > FILE_BYTES_MAX || now->size > FILE_BYTES_MAX)
		return "it is larger than 1 MiB; " SEE_DIFF " it";
	if ((S_ISREG(kept->mode) &&
	     holds_credential(pinfold_account_open_kept(diffs->account, change))) ||
	    (S_ISREG(now->mode) &&
	     holds_credential(pinfold_account_open_now(diffs->account, change))))
		return "it seems to hold a credential; " SEE_DIFF " it";
	return NULL;
}

/* In the order in which files get the page's room. */
enum rank {
	RANK_WORK,
	RANK_PRODUCT,
	RANK_INSTALLED, /* these get none */
};

static void rank_files(const struct diffs *diffs, const struct pinfold_change_list *list,
		       enum rank *ranks)
{
	for (size_t i = 0, end; i < list->count; i = end) {
		char *name __free = shorten(diffs, list->items[i]->path);
		size_t length = pinfold_folding_packages(name);
		char *folder __free =
			pinfold_strndup(list->items[i]->path,
					strlen(list->items[i]->path) - strlen(name + length));

		for (end = i + 1; length && end < list->count &&
				  pinfold_text_starts(list->items[end]->path, folder);)
			end++;
		for (size_t j = i; j < end; j++)
			ranks[j] = end - i > PINFOLD_FOLDING_FILES_SHOWN ? RANK_INSTALLED :
				   pinfold_folding_is_built(name)	 ? RANK_PRODUCT :
									   RANK_WORK;
	}
}

static bool choose(struct diffs *diffs, const struct pinfold_change *change)
{
	const char *why;

	if (diffs->chosen == FILES_MAX || diffs->read_bytes > READ_BYTES_MAX) {
		diffs->too_many++;
		return false;
	}
	diffs->chosen++;
	why = withhold(diffs, change);
	if (why)
		add_without_text(diffs, change, why);
	else
		diffs->read_bytes += change->kept.status.size + change->now.status.size;
	return !why;
}

static void choose_files(struct diffs *diffs, const struct pinfold_change_list *list,
			 struct pinfold_comparison *comparison)
{
	enum rank *ranks __free = pinfold_alloc(list->count + 1, sizeof(*ranks));
	bool *chosen __free = pinfold_alloc(list->count + 1, sizeof(*chosen));

	rank_files(diffs, list, ranks);
	for (enum rank rank = RANK_WORK; rank < RANK_INSTALLED; rank++)
		for (size_t i = 0; i < list->count; i++)
			if (ranks[i] == rank)
				chosen[i] = choose(diffs, list->items[i]);
	for (size_t i = 0; i < list->count; i++) {
		diffs->in_packages += ranks[i] == RANK_INSTALLED;
		if (chosen[i])
			pinfold_comparison_add(comparison, list->items[i]);
	}
}

/* Shares out a patch among its files. */
struct splitter {
	struct diffs *diffs;
	const char *top;
	struct pinfold_strv words; /* of PINFOLD_FORM_NAMES */
	json_t *sections; /* the file of each "diff --git" line */
	size_t next;
	json_t *file;
	struct pinfold_buffer text;
	bool in_hunk, cut;
};

static void release_splitter(struct splitter *splitter)
{
	pinfold_strv_clear(&splitter->words);
	pinfold_buffer_clear(&splitter->text);
	json_decref(splitter->sections);
}

static void take_word(const char *word, size_t length __maybe_unused, void *data)
{
	struct splitter *splitter = data;

	pinfold_strv_add(&splitter->words, word);
}

static void add_sections(struct splitter *splitter, char status, const char *from, const char *to)
{
	struct diffs *diffs = splitter->diffs;
	char *old __free = pinfold_path_join(splitter->top, from),
		  *old_name __free = shorten(diffs, old);
	char *new __free = pinfold_path_join(splitter->top, to),
		  *new_name __free = shorten(diffs, new);
	char *both __free = pinfold_format("%s -> %s", old_name, new_name);
	const struct pinfold_change *change = pinfold_account_find(diffs->account, new);
	json_t *file;

	if (!change)
		return;
	file = add_file(diffs, status == 'R' ? "moved" : pinfold_change_verb(change),
			status == 'R' ? both : new_name,
			change->foreign ?
				"Changed outside the label since, and shown as it is now." :
				"");
	json_array_append(splitter->sections, file);
	/* Git shows a change of type as a removal and an addition. */
	if (status == 'T')
		json_array_append(splitter->sections, file);
}

static void list_sections(struct splitter *splitter)
{
	char **words = splitter->words.items;

	for (size_t i = 0, names; i < splitter->words.count; i += 1 + names) {
		names = *words[i] == 'R' ? 2 : 1;
		if (i + names < splitter->words.count)
			add_sections(splitter, *words[i], words[i + 1], words[i + names]);
	}
}

static void end_file(struct splitter *splitter)
{
	json_object_set_new(splitter->file, "text",
			    json_string_nocheck(pinfold_buffer_text(&splitter->text)));
	if (splitter->cut)
		set_note(splitter->file,
			 "Cut short to keep the page small; " SEE_DIFF " the rest.");
	splitter->diffs->page_bytes += splitter->text.length;
	splitter->text.length = 0;
	splitter->cut = false;
}

/* Of a header, only what the file's name and kind don't say. */
static const char *header_line(const char *line)
{
	static const char *const wanted[] = { "old mode ", "new mode ", "new file mode ",
					      "deleted file mode " };

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (pinfold_text_starts(line, wanted[i]))
			return line;
	return pinfold_text_starts(line, "Binary files ") ? "binary file" : NULL;
}

static void take_line(const char *line, size_t length, void *data)
{
	struct splitter *splitter = data;
	struct pinfold_buffer *text = &splitter->text;
	size_t before = text->length;

	if (pinfold_text_starts(line, "diff ")) {
		json_t *file = json_array_get(splitter->sections, splitter->next++);

		if (file != splitter->file)
			end_file(splitter);
		splitter->file = file;
		splitter->in_hunk = false;
	}
	splitter->in_hunk |= *line == '@';
	line = splitter->in_hunk ? line : header_line(line);
	if (!line || splitter->cut)
		return;
	pinfold_line_escape(text, line, splitter->in_hunk ? length : strlen(line));
	pinfold_buffer_puts(text, "\n");
	splitter->cut = text->length > TEXT_BYTES_MAX ||
			splitter->diffs->page_bytes + text->length > PAGE_BYTES_MAX;
	if (splitter->cut)
		text->length = before;
}

static void add_note(struct diffs *diffs, char *text)
{
	json_array_append_new(diffs->notes, pinfold_row_text(text));
	free(text);
}

static int compare(struct diffs *diffs, const char *top, const struct pinfold_change_list *list,
		   struct pinfold_error *err)
{
	struct pinfold_comparison comparison __comparison = { .account = diffs->account,
							      .top = top };
	struct splitter splitter __cleanup(release_splitter) = { .diffs = diffs,
								 .top = top,
								 .sections = json_array() };

	choose_files(diffs, list, &comparison);
	if (pinfold_comparison_load(&comparison, err) ||
	    pinfold_comparison_print(&comparison, PINFOLD_FORM_NAMES, 0, take_word, &splitter, err))
		return -1;
	list_sections(&splitter);
	if (pinfold_comparison_print(&comparison, PINFOLD_FORM_READABLE, 0, take_line, &splitter,
				     err))
		return -1;
	end_file(&splitter);
	for (size_t i = 0; i < comparison.count; i++)
		if (comparison.files[i].left_out)
			add_without_text(diffs, comparison.files[i].change,
					 comparison.files[i].left_out);
	return 0;
}

static void add_git_folder(struct diffs *diffs, const char *folder)
{
	char *name __free = shorten(diffs, folder);
	struct pinfold_buffer text __buffer = {};
	struct pinfold_strv lines __strv = {};

	pinfold_git_folder_describe(diffs->account, folder, &lines);
	pinfold_strv_for_each(line, &lines) {
		pinfold_line_escape(&text, line, strlen(line));
		pinfold_buffer_puts(&text, "\n");
	}
	if (lines.count)
		json_object_set_new(add_file(diffs, "git", name, ""), "text",
				    json_string_nocheck(pinfold_buffer_text(&text)));
}

json_t *pinfold_diffs_make(struct pinfold_account *account,
			   const struct pinfold_logged_rules *logged, const json_t *watched)
{
	struct diffs diffs = { .account = account,
			       .logged = logged,
			       .watched = watched,
			       .files = json_array(),
			       .notes = json_array() };
	struct pinfold_parts parts __parts = {};
	struct pinfold_error err;

	pinfold_parts_sort(&parts, account, &(struct pinfold_strv){});
	if (compare(&diffs, parts.top, &parts.inside, &err) ||
	    compare(&diffs, "/", &parts.outside, &err))
		add_note(&diffs, pinfold_format("Some diffs are missing: %s.", err.text));
	pinfold_strv_for_each(folder, &parts.git_folders)
		add_git_folder(&diffs, folder);
	if (diffs.in_packages)
		add_note(&diffs,
			 pinfold_format("%zu files of packages are left out; " SEE_DIFF " them.",
					diffs.in_packages));
	if (diffs.too_many)
		add_note(&diffs,
			 pinfold_format("%zu more files don't fit in the page; " SEE_DIFF " them.",
					diffs.too_many));
	return json_pack("{so, so}", "files", diffs.files, "notes", diffs.notes);
}
