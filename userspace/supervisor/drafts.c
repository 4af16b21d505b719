// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/drafts.h"

#include <event2/event.h>
#include <sys/inotify.h>

#include "git/blocker.h"
#include "git/check.h"
#include "guard/json.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#define DRAFTS_MAX 64

struct draft {
	struct pinfold_folder_entry entry;
	char *path;
	int fd; /* the only way to read it; -1 if the label creates it */
	int watch; /* inotify's, on the folder: a watch on the file would need read permission */
	bool refused; /* only its blocker is left, until the label has ended */
};

struct pinfold_drafts {
	struct event_base *loop;
	struct pinfold_kernel *kernel;
	uint64_t label_id;
	const struct pinfold_rulebook *book;
	struct pinfold_keeper *keeper;
	struct draft items[DRAFTS_MAX];
	size_t count;
	bool label_ended;
	int inotify; /* open only while there are drafts: a user gets few inotify instances */
	struct event *readable;
};

static bool has_blocker(const struct draft *draft)
{
	return draft->fd < 0;
}

/* Reads @content, which stays NULL if the label has removed the draft or never made it. */
static int read_draft(struct draft *draft, struct pinfold_content *content,
		      struct pinfold_error *why)
{
	if (has_blocker(draft)) {
		if (pinfold_folder_entry_read(&draft->entry, PINFOLD_GIT_FILE_MAX, content, why))
			return -1;
		if (!draft->entry.status.st_ino)
			free(pinfold_take(content->data));
	} else if (pinfold_folder_entry_has_same_file(&draft->entry)) {
		content->data = pinfold_fd_read(draft->fd, PINFOLD_GIT_FILE_MAX, &content->size);
		if (!content->data)
			return pinfold_error_errno(why, "the checker can't read %s",
						   draft->entry.name);
	}
	return 0;
}

/* Checks the draft, and puts a copy in its place, which no descriptor of the label leads to. */
static int publish(const struct pinfold_drafts *drafts, struct draft *draft,
		   struct pinfold_error *why)
{
	struct pinfold_git_change change __git_change = {
		.file = { .before.data = "", .path = draft->path, .book = drafts->book },
	};
	struct pinfold_copy copy __copy = PINFOLD_COPY_INIT;
	bool no_writer = has_blocker(draft) && pinfold_folder_entry_has_no_writer(&draft->entry);
	int failed = read_draft(draft, &change.file.after, why);
	char *text __free = change.file.after.data;
	mode_t mode = has_blocker(draft) ? (draft->entry.status.st_mode & 0775) | 0400 : 0644;

	if (failed || !text)
		return failed;
	if (pinfold_guard_check_json(&change.file, why) || pinfold_git_check(&change, why))
		return -1;
	/* Keep the inode if that is safe. In mid-rebase, git would take a new one for a local change. */
	if (no_writer && (draft->entry.status.st_mode & ALLPERMS) == mode)
		return 0;
	if (pinfold_copy_make(&copy, &draft->entry, &change.file.after, mode, why))
		return -1;
	return pinfold_copy_place(&copy, why);
}

/* The write itself succeeded, so this is the only record of the refusal. */
static void record_refusal(const struct pinfold_drafts *drafts, const char *path,
			   const char *reason)
{
	const struct pinfold_rule *rule = pinfold_rulebook_find(drafts->book, PINFOLD_RULE_GUARD,
								path);
	json_auto_t *note = json_pack("{sssosssO}", "op", "write", "target",
				      pinfold_text_json(path), "rule",
				      rule ? rule->name : "base:guarded", "answered", json_true());
	char *text __free = NULL;
	struct pinfold_error err;

	json_object_set_new(note, "reason", pinfold_text_json(reason));
	text = pinfold_must(json_dumps(note, JSON_COMPACT));
	if (pinfold_kernel_note(drafts->kernel, drafts->label_id, text, PINFOLD_VERDICT_DENY, &err))
		pinfold_warn("removed %s (%s: %s); the log lacks this: %s", path,
			     pinfold_json_string(note, "rule"), reason, err.text);
}

static void close_inotify(struct pinfold_drafts *drafts)
{
	if (drafts->count || drafts->inotify < 0)
		return;
	event_free(drafts->readable);
	pinfold_closep(&drafts->inotify);
}

static void forget(struct pinfold_drafts *drafts, struct draft *draft)
{
	pinfold_folder_entry_close(&draft->entry);
	pinfold_closep(&draft->fd);
	free(draft->path);
	*draft = drafts->items[--drafts->count];
	close_inotify(drafts);
}

static void settle(struct pinfold_drafts *drafts, struct draft *draft)
{
	struct pinfold_error why;
	bool safe;

	pinfold_keeper_expect(drafts->keeper, draft->path);
	safe = !publish(drafts, draft, &why);

	/* The unlink fails if the label has made the folder read-only. The blocker then stays. */
	if (!safe) {
		safe = !unlinkat(draft->entry.folder, draft->entry.name, 0) || errno == ENOENT;
		record_refusal(drafts, draft->path, why.text);
		/* Git reads HEAD first, so one that has just done so must still find the blocker. */
		if (has_blocker(draft) && !drafts->label_ended) {
			draft->refused = true;
			return;
		}
	}
	if (safe && has_blocker(draft))
		pinfold_blocker_remove(draft->entry.folder);
	forget(drafts, draft);
}

static void on_closed(struct pinfold_drafts *drafts, const struct inotify_event *notice)
{
	for (size_t i = drafts->count; notice->len && i--;)
		if (drafts->items[i].watch == notice->wd && !drafts->items[i].refused &&
		    !strcmp(drafts->items[i].entry.name, notice->name))
			settle(drafts, &drafts->items[i]);
}

void pinfold_drafts_settle(struct pinfold_drafts *drafts)
{
	_Alignas(struct inotify_event) char batch[4096];
	const struct inotify_event *notice;
	ssize_t size;

	while (drafts->count && (size = read(drafts->inotify, batch, sizeof(batch))) > 0) {
		for (char *at = batch; at < batch + size; at += sizeof(*notice) + notice->len) {
			notice = (const void *)at;
			on_closed(drafts, notice);
		}
	}
}

static void on_notice(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *drafts)
{
	pinfold_drafts_settle(drafts);
}

static int add_inotify_watch(struct pinfold_drafts *drafts, int folder)
{
	char *path __free = pinfold_format("/proc/self/fd/%d", folder);

	if (drafts->inotify < 0) {
		drafts->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
		if (drafts->inotify < 0)
			return -1;
		drafts->readable = pinfold_must(event_new(drafts->loop, drafts->inotify,
							  EV_READ | EV_PERSIST, on_notice, drafts));
		event_add(drafts->readable, NULL);
	}
	/* Without IN_EXCL_UNLINK, closing an earlier file of the same name would settle a draft. */
	return inotify_add_watch(drafts->inotify, path, IN_CLOSE_WRITE | IN_EXCL_UNLINK);
}

static int create_unreadable(struct pinfold_folder_entry *target, int *fd,
			     struct pinfold_error *why)
{
	*fd = openat(target->folder, target->name, O_CREAT | O_EXCL | O_RDONLY | O_CLOEXEC,
		     PINFOLD_DRAFT_MODE);
	if (*fd >= 0 && !fstat(*fd, &target->status) &&
	    (target->status.st_mode & ALLPERMS) == PINFOLD_DRAFT_MODE)
		return 0;
	if (*fd >= 0)
		unlinkat(target->folder, target->name, 0);
	return pinfold_error_set(why, "a write in place can't be checked here");
}

static int start(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
		 const char *path, bool with_blocker, struct pinfold_error *why)
{
	int fd __close = -1, id, failed;

	if (drafts->count == DRAFTS_MAX)
		return pinfold_error_set(why, "too many guarded files are being written in place");

	pinfold_keeper_expect(drafts->keeper, path);
	/* Add the watch first: the label may open and close the draft as soon as it exists. */
	id = add_inotify_watch(drafts, target->folder);
	if (id < 0)
		failed = pinfold_error_errno(why, "a write in place can't be checked here");
	else if (with_blocker)
		failed = pinfold_blocker_add(target->folder, why);
	else
		failed = create_unreadable(target, &fd, why);
	if (failed) {
		close_inotify(drafts);
		return -1;
	}
	drafts->items[drafts->count++] = (struct draft){ *target, pinfold_strdup(path),
							 pinfold_take_fd(&fd), id, false };
	*target = (struct pinfold_folder_entry)PINFOLD_FOLDER_ENTRY_INIT;
	return 0;
}

int pinfold_drafts_add(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
		       const char *path, struct pinfold_error *why)
{
	return start(drafts, target, path, false, why);
}

int pinfold_drafts_expect(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
			  const char *path, struct pinfold_error *why)
{
	return start(drafts, target, path, true, why);
}

struct pinfold_drafts *pinfold_drafts_new(struct event_base *loop, struct pinfold_kernel *kernel,
					  uint64_t label_id, const struct pinfold_rulebook *book,
					  struct pinfold_keeper *keeper)
{
	struct pinfold_drafts *drafts = pinfold_alloc(1, sizeof(*drafts));

	drafts->loop = loop;
	drafts->kernel = kernel;
	drafts->label_id = label_id;
	drafts->book = book;
	drafts->keeper = keeper;
	drafts->inotify = -1;
	return drafts;
}

void pinfold_drafts_finish(struct pinfold_drafts *drafts)
{
	pinfold_drafts_settle(drafts);
	for (size_t i = drafts->count; i--;)
		if (!has_blocker(&drafts->items[i]))
			settle(drafts, &drafts->items[i]);
}

void pinfold_drafts_conclude(struct pinfold_drafts *drafts)
{
	drafts->label_ended = true;
	while (drafts->count)
		settle(drafts, drafts->items);
}

void pinfold_drafts_free(struct pinfold_drafts *drafts)
{
	while (drafts->count)
		forget(drafts, drafts->items);
	free(drafts);
}
