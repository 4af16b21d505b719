// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/drafts.h"

#include <event2/event.h>
#include <sys/inotify.h>

#include "git/check.h"
#include "guard/json.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define DRAFTS_MAX 64

struct draft {
	struct pinfold_folder_entry entry;
	char *path;
	int fd; /* the only way to read it */
	int watch; /* inotify's, on the folder: a watch on the file would need read permission */
};

struct pinfold_drafts {
	struct event_base *loop;
	struct pinfold_kernel *kernel;
	uint64_t label_id;
	const struct pinfold_rulebook *book;
	struct draft items[DRAFTS_MAX];
	size_t count;
	int inotify; /* open only while there are drafts: a user gets few inotify instances */
	struct event *readable;
};

static int publish(const struct pinfold_drafts *drafts, const struct draft *draft,
		   struct pinfold_error *why)
{
	struct pinfold_git_change change __git_change = {
		.file = { .before.data = "", .path = draft->path, .book = drafts->book },
	};
	struct pinfold_content *content = &change.file.after;
	char *text __free = pinfold_fd_read(draft->fd, PINFOLD_GIT_FILE_MAX, &content->size);
	struct pinfold_copy copy __copy = PINFOLD_COPY_INIT;

	if (!text)
		return pinfold_error_errno(why, "the checker can't read %s", draft->entry.name);
	content->data = text;
	if (pinfold_guard_check_json(&change.file, why) || pinfold_git_check(&change, why) ||
	    pinfold_copy_make(&copy, &draft->entry, content, 0644, why))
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
		pinfold_warn("removed %s: %s", path, reason);
}

static void close_inotify(struct pinfold_drafts *drafts)
{
	if (drafts->count || drafts->inotify < 0)
		return;
	event_free(drafts->readable);
	pinfold_closep(&drafts->inotify);
}

static void settle(struct pinfold_drafts *drafts, struct draft *draft)
{
	struct pinfold_error why;

	if (pinfold_folder_entry_has_same_file(&draft->entry) && publish(drafts, draft, &why)) {
		unlinkat(draft->entry.folder, draft->entry.name, 0);
		record_refusal(drafts, draft->path, why.text);
	}
	pinfold_folder_entry_close(&draft->entry);
	close(draft->fd);
	free(draft->path);
	*draft = drafts->items[--drafts->count];
	close_inotify(drafts);
}

static void on_closed(struct pinfold_drafts *drafts, const struct inotify_event *notice)
{
	for (size_t i = drafts->count; notice->len && i--;)
		if (drafts->items[i].watch == notice->wd &&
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
	return inotify_add_watch(drafts->inotify, path, IN_CLOSE_WRITE | IN_EXCL_UNLINK);
}

int pinfold_drafts_add(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
		       const char *path, struct pinfold_error *why)
{
	int fd __close = -1, id;

	if (drafts->count == DRAFTS_MAX)
		return pinfold_error_set(why, "too many guarded files are being written in place");

	/* Add the watch first: the label may open and close the draft as soon as it exists. */
	id = add_inotify_watch(drafts, target->folder);
	if (id >= 0)
		fd = openat(target->folder, target->name, O_CREAT | O_EXCL | O_RDONLY | O_CLOEXEC,
			    PINFOLD_DRAFT_MODE);
	if (fd < 0 || fstat(fd, &target->status) ||
	    (target->status.st_mode & ALLPERMS) != PINFOLD_DRAFT_MODE) {
		if (fd >= 0)
			unlinkat(target->folder, target->name, 0);
		close_inotify(drafts);
		return pinfold_error_set(why, "a write in place can't be checked here");
	}
	drafts->items[drafts->count++] = (struct draft){ *target, pinfold_strdup(path),
							 pinfold_take_fd(&fd), id };
	*target = (struct pinfold_folder_entry)PINFOLD_FOLDER_ENTRY_INIT;
	return 0;
}

struct pinfold_drafts *pinfold_drafts_new(struct event_base *loop, struct pinfold_kernel *kernel,
					  uint64_t label_id, const struct pinfold_rulebook *book)
{
	struct pinfold_drafts *drafts = pinfold_alloc(1, sizeof(*drafts));

	drafts->loop = loop;
	drafts->kernel = kernel;
	drafts->label_id = label_id;
	drafts->book = book;
	drafts->inotify = -1;
	return drafts;
}

void pinfold_drafts_settle_all(struct pinfold_drafts *drafts)
{
	while (drafts->count)
		settle(drafts, drafts->items);
}
