// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/drafts.h"

#include <event2/event.h>
#include <sys/inotify.h>

#include "kernel/kernel.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define DRAFTS_MAX 64

struct draft {
	struct pinfold_folder_entry entry;
	char *path;
	int fd; /* the only way to read it */
	int watch; /* on its folder: to watch the file takes the right to read it */
};

struct pinfold_drafts {
	const struct pinfold_run *run;
	struct draft items[DRAFTS_MAX];
	size_t count;
	int notices; /* open only while there are drafts: a user gets few inotify instances */
	struct event *readable;
};

static int publish(const struct pinfold_drafts *drafts, const struct draft *draft,
		   struct pinfold_error *why)
{
	struct pinfold_change change = { .path = draft->path,
					 .book = &drafts->run->setup.generation.book };
	char *text __free = pinfold_fd_read(draft->fd, PINFOLD_GUARD_GIT_MAX, &change.after.size);
	struct pinfold_copy copy __copy = PINFOLD_COPY_INIT;

	if (!text)
		return pinfold_error_errno(why, "the checker can't read %s", draft->entry.name);
	change.before.data = "";
	change.after.data = text;
	if (pinfold_guard_check_all(&change, why) ||
	    pinfold_copy_make(&copy, &draft->entry, &change.after, 0644, why))
		return -1;
	return pinfold_copy_place(&copy, why);
}

/* The write itself succeeded, so this is the only record of the refusal. */
static void record_refusal(const struct pinfold_run *run, const char *path, const char *reason)
{
	const struct pinfold_rule *rule = pinfold_rulebook_find(&run->setup.generation.book,
								PINFOLD_RULE_GUARD, path);
	json_auto_t *note = json_pack("{sssosssO}", "op", "write", "target",
				      pinfold_text_json(path), "rule",
				      rule ? rule->name : "base:guarded", "answered", json_true());
	char *text __free = NULL;
	struct pinfold_error err;

	json_object_set_new(note, "reason", pinfold_text_json(reason));
	text = pinfold_must(json_dumps(note, JSON_COMPACT));
	if (pinfold_kernel_note(run->kernel, run->label.id, text, PINFOLD_VERDICT_DENY, &err))
		pinfold_warn("removed %s: %s", path, reason);
}

static void stop_watching(struct pinfold_drafts *drafts)
{
	if (drafts->count || drafts->notices < 0)
		return;
	event_free(drafts->readable);
	pinfold_closep(&drafts->notices);
}

static void settle(struct pinfold_drafts *drafts, struct draft *draft)
{
	struct pinfold_error why;

	if (pinfold_folder_entry_has_same_file(&draft->entry) && publish(drafts, draft, &why)) {
		unlinkat(draft->entry.folder, draft->entry.name, 0);
		record_refusal(drafts->run, draft->path, why.text);
	}
	pinfold_folder_entry_close(&draft->entry);
	close(draft->fd);
	free(draft->path);
	*draft = drafts->items[--drafts->count];
	stop_watching(drafts);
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

	while (drafts->count && (size = read(drafts->notices, batch, sizeof(batch))) > 0) {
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

static int watch(struct pinfold_drafts *drafts, int folder)
{
	char *path __free = pinfold_format("/proc/self/fd/%d", folder);

	if (drafts->notices < 0) {
		drafts->notices = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
		if (drafts->notices < 0)
			return -1;
		drafts->readable = pinfold_must(event_new(drafts->run->loop, drafts->notices,
							  EV_READ | EV_PERSIST, on_notice, drafts));
		event_add(drafts->readable, NULL);
	}
	return inotify_add_watch(drafts->notices, path, IN_CLOSE_WRITE | IN_EXCL_UNLINK);
}

int pinfold_drafts_add(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
		       const char *path, struct pinfold_error *why)
{
	int fd __close = -1, id;

	if (drafts->count == DRAFTS_MAX)
		return pinfold_error_set(why, "too many guarded files are being written in place");

	/* The label's call may open it the moment that it exists. */
	id = watch(drafts, target->folder);
	if (id >= 0)
		fd = openat(target->folder, target->name, O_CREAT | O_EXCL | O_RDONLY | O_CLOEXEC,
			    PINFOLD_DRAFT_MODE);
	if (fd < 0 || fstat(fd, &target->status) ||
	    (target->status.st_mode & ALLPERMS) != PINFOLD_DRAFT_MODE) {
		if (fd >= 0)
			unlinkat(target->folder, target->name, 0);
		stop_watching(drafts);
		return pinfold_error_set(why, "a write in place can't be checked here");
	}
	drafts->items[drafts->count++] = (struct draft){ *target, pinfold_strdup(path),
							 pinfold_take_fd(&fd), id };
	*target = (struct pinfold_folder_entry)PINFOLD_FOLDER_ENTRY_INIT;
	return 0;
}

struct pinfold_drafts *pinfold_drafts_new(const struct pinfold_run *run)
{
	struct pinfold_drafts *drafts = pinfold_alloc(1, sizeof(*drafts));

	drafts->run = run;
	drafts->notices = -1;
	return drafts;
}

void pinfold_drafts_settle_all(struct pinfold_drafts *drafts)
{
	while (drafts->count)
		settle(drafts, drafts->items);
}
