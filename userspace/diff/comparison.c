// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/comparison.h"

#include "undo/progress.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

/* Git holds both versions in memory, and applies no patch of a gigabyte. */
#define FILE_BYTES_MAX (256 << 20)
#define TOO_LARGE "it is larger than 256 MiB"

#define DELETED "deleted file mode "

static const struct pinfold_version *version_of(const struct pinfold_change *change,
						enum pinfold_side side)
{
	return side == PINFOLD_SIDE_KEPT ? &change->kept : &change->now;
}

/* The mode that git gives to @version, or 0 if it can't hold it. */
static mode_t git_mode(const struct pinfold_version *version)
{
	mode_t mode = version->status.mode;

	if (S_ISREG(mode))
		return S_IFREG | (mode & 0100 ? 0755 : 0644);
	return S_ISLNK(mode) ? S_IFLNK : 0;
}

bool pinfold_comparison_can_show(const struct pinfold_change *change)
{
	mode_t kept = git_mode(&change->kept), now = git_mode(&change->now);

	return change->differs && (kept != now || (kept && !change->same_bytes));
}

void pinfold_comparison_add(struct pinfold_comparison *comparison,
			    const struct pinfold_change *change)
{
	struct pinfold_compared_file *file = pinfold_append(comparison->files, comparison->count);

	file->change = change;
	file->name = change->path + (comparison->top[1] ? strlen(comparison->top) : 0) + 1;
}

/* Returns the bytes of one side of @file, or NULL with the reason in @file. */
static char *read_side(struct pinfold_account *account, struct pinfold_compared_file *file,
		       enum pinfold_side side, size_t *size)
{
	const struct pinfold_version *version = version_of(file->change, side);
	int fd __close = -1;
	char *bytes;

	if (version->text) {
		*size = strlen(version->text);
		return pinfold_strdup(version->text);
	}
	fd = side == PINFOLD_SIDE_KEPT ? pinfold_account_open_kept(account, file->change) :
					 pinfold_account_open_now(account, file->change);
	bytes = fd < 0 ? NULL : pinfold_fd_read(fd, FILE_BYTES_MAX, size);
	if (!bytes)
		file->left_out = errno == EFBIG ? TOO_LARGE :
				 errno == ENOENT || errno == ESTALE ?
						  "it is being changed right now" :
						  "it can't be read";
	return bytes;
}

static void send_file(struct pinfold_account *account, struct pinfold_compared_file *file,
		      size_t *blobs, FILE *git)
{
	const struct pinfold_change *change = file->change;

	if (change->lost)
		file->left_out = "its earlier version is lost";
	else if (change->kept.status.size > FILE_BYTES_MAX ||
		 change->now.status.size > FILE_BYTES_MAX)
		file->left_out = TOO_LARGE;
	for (int side = 0; side < PINFOLD_SIDES && !file->left_out; side++) {
		char *bytes __free = NULL;
		size_t size;

		if (git_mode(version_of(change, side)))
			bytes = read_side(account, file, side, &size);
		if (!bytes)
			continue;
		file->blobs[side] = ++*blobs;
		fprintf(git, "blob\nmark :%zu\ndata %zu\n", *blobs, size);
		fwrite(bytes, 1, size, git);
		fputc('\n', git);
	}
}

/* Each line is ":NUMBER NAME", in order. */
static int read_marks(const char *path, size_t count, struct pinfold_strv *names,
		      struct pinfold_error *err)
{
	FILE *marks __fclose = fopen(path, "re");
	char name[65];

	while (marks && fscanf(marks, " :%*u %64s", name) == 1)
		pinfold_strv_add(names, name);
	return names->count == count ? 0 : pinfold_error_set(err, "git didn't store every file");
}

/* Stores every version, and puts the name of each blob in @names, in order. */
static int store_blobs(struct pinfold_comparison *comparison, struct pinfold_strv *names,
		       struct pinfold_error *err)
{
	char *marks __free = pinfold_path_join(comparison->scratch->git_dir, "marks");
	char *export __free = pinfold_format("--export-marks=%s", marks);
	/* One pack, with no time spent on making it small. */
	const char *const args[] = {
		"-c",	       "pack.compression=0",
		"-c",	       "fastimport.unpackLimit=0",
		"fast-import", "--quiet",
		"--depth=0",   export,
		NULL,
	};
	struct pinfold_progress progress = pinfold_progress_start("Comparing", comparison->count);
	struct pinfold_scratch_job job = {};
	size_t blobs = 0;

	if (pinfold_scratch_start(comparison->scratch, args, &job, err))
		return -1;
	for (size_t i = 0; i < comparison->count && !ferror(job.in); i++) {
		send_file(comparison->account, &comparison->files[i], &blobs, job.in);
		pinfold_progress_step(&progress);
	}
	pinfold_progress_end(&progress);
	pinfold_tree_leave(&comparison->account->tree);
	return pinfold_scratch_finish(comparison->scratch, &job, NULL, err) ?:
		       read_marks(marks, blobs, names, err);
}

static bool is_on_side(const struct pinfold_compared_file *file, enum pinfold_side side)
{
	return file->blobs[side] && !file->left_out;
}

/* Git skips the names that it takes for a git folder's. One of them would fail the whole patch. */
static int find_refused(struct pinfold_comparison *comparison, enum pinfold_side side, bool *found,
			struct pinfold_error *err)
{
	static const char *const args[] = { "ls-files", "-z", NULL };
	struct pinfold_buffer list __buffer = {};
	const char *name;

	if (pinfold_scratch_run(comparison->scratch, args, &list, err))
		return -1;
	name = pinfold_buffer_text(&list);
	for (size_t i = 0; i < comparison->count; i++) {
		struct pinfold_compared_file *file = &comparison->files[i];

		if (!is_on_side(file, side))
			continue;
		if (!strcmp(name, file->name)) {
			name += strlen(name) + 1;
		} else {
			file->left_out = "git refuses its name";
			*found = true;
		}
	}
	return 0;
}

static int write_tree(struct pinfold_comparison *comparison, enum pinfold_side side,
		      const struct pinfold_strv *blobs, bool *refused, struct pinfold_error *err)
{
	static const char *const update[] = { "update-index", "-z", "--index-info", NULL };
	static const char *const write[] = { "write-tree", NULL };
	char *index __free = pinfold_path_join(comparison->scratch->git_dir, "index");
	struct pinfold_buffer *tree = &comparison->trees[side];
	struct pinfold_scratch_job job = {};

	unlink(index);
	if (pinfold_scratch_start(comparison->scratch, update, &job, err))
		return -1;
	for (size_t i = 0; i < comparison->count; i++) {
		const struct pinfold_compared_file *file = &comparison->files[i];

		if (is_on_side(file, side))
			fprintf(job.in, "%o %s\t%s%c", git_mode(version_of(file->change, side)),
				blobs->items[file->blobs[side] - 1], file->name, '\0');
	}
	tree->length = 0;
	if (pinfold_scratch_finish(comparison->scratch, &job, NULL, err) ||
	    find_refused(comparison, side, refused, err) ||
	    pinfold_scratch_run(comparison->scratch, write, tree, err))
		return -1;
	tree->length = strcspn(pinfold_buffer_text(tree), "\n");
	return 0;
}

int pinfold_comparison_load(struct pinfold_comparison *comparison, struct pinfold_error *err)
{
	struct pinfold_strv blobs __strv = {};
	bool refused = true;

	if (!comparison->count)
		return 0;
	comparison->scratch = pinfold_scratch_make(comparison->sha256, err);
	if (!comparison->scratch || store_blobs(comparison, &blobs, err))
		return -1;
	/* A name may be refused on one side alone, as .gitmodules is for a link. */
	while (refused) {
		refused = false;
		for (int side = 0; side < PINFOLD_SIDES; side++)
			if (write_tree(comparison, side, &blobs, &refused, err))
				return -1;
	}
	return 0;
}

/*
 * Some releases of git, such as 2.47, forget a deleted file's mode in `git apply -R`, and bring a
 * link or a program back as a plain file. They keep the mode if it is given as the new one too.
 */
static void repeat_deleted_mode(const char *line, pinfold_line_visitor *visit, void *data)
{
	char *again __free = NULL;

	if (!pinfold_text_starts(line, DELETED) || !strcmp(line, DELETED "100644"))
		return;
	again = pinfold_format("new mode %s", line + strlen(DELETED));
	visit(again, strlen(again), data);
}

int pinfold_comparison_print(struct pinfold_comparison *comparison,
			     enum pinfold_comparison_form form, unsigned int columns,
			     pinfold_line_visitor *visit, void *data, struct pinfold_error *err)
{
	char *stat __free = pinfold_format("--stat=%u", columns);
	const char *const options[][2] = {
		[PINFOLD_FORM_PATCH] = { "--patch", "--binary" },
		[PINFOLD_FORM_READABLE] = { "--patch", "--abbrev" },
		[PINFOLD_FORM_STAT] = { stat, "--compact-summary" },
		[PINFOLD_FORM_NAMES] = { "--name-status", "-z" },
	};
	const char *const args[] = {
		"-c",
		form == PINFOLD_FORM_PATCH ? "core.quotePath=true" : "core.quotePath=false",
		"diff-tree",
		"-r",
		"--find-renames",
		options[form][0],
		options[form][1],
		pinfold_buffer_text(&comparison->trees[PINFOLD_SIDE_KEPT]),
		pinfold_buffer_text(&comparison->trees[PINFOLD_SIDE_NOW]),
		NULL,
	};
	int separator = form == PINFOLD_FORM_NAMES ? '\0' : '\n';
	struct pinfold_scratch_job job = {};
	char *line __free = NULL;
	size_t size = 0;
	ssize_t length;

	if (!comparison->count)
		return 0;
	if (pinfold_scratch_start(comparison->scratch, args, &job, err))
		return -1;
	while ((length = getdelim(&line, &size, separator, job.out)) > 0) {
		if (line[length - 1] == separator)
			line[--length] = '\0';
		visit(line, length, data);
		if (form == PINFOLD_FORM_PATCH)
			repeat_deleted_mode(line, visit, data);
	}
	return pinfold_scratch_finish(comparison->scratch, &job, NULL, err);
}

void pinfold_comparison_release(struct pinfold_comparison *comparison)
{
	pinfold_scratch_freep(&comparison->scratch);
	for (int side = 0; side < PINFOLD_SIDES; side++)
		pinfold_buffer_clear(&comparison->trees[side]);
	free(comparison->files);
}
