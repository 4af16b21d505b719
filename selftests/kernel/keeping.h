/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixture "keeping": a label with kept paths, and the test as its supervisor. */
#ifndef PINFOLD_SELFTESTS_KEEPING_H
#define PINFOLD_SELFTESTS_KEEPING_H

#include <poll.h>
#include <linux/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "harness.h"
#include "kernel/record.h"

#define KEEPING(mode) IN_MODE(mode, .flags = PINFOLD_TABLE_KEEP, .more_grants = grants)
#define DISK BENCH "/ext4"

static const struct grant grants[] = {
	{ "/w/loose/*", READ_WRITE },
	{ "/w/work/plain", PINFOLD_RIGHT_PLAIN },
	{ "=/w/work/*", PINFOLD_KEEP_WANTED },
	{ "=/w/work/cache/*", PINFOLD_KEEP_WAIVED },
	{ "=/w/loose/outer/inner/*", PINFOLD_KEEP_WANTED },
	{ "=/w/loose/single", PINFOLD_KEEP_WANTED },
	{},
};

FIXTURE(keeping)
{
	struct pen pen;
	struct pollfd wake;
	struct pinfold_batch batch;
	struct pinfold_event question;
	struct pinfold_unfinished unfinished;
};

static inline void make_world(const char *place)
{
	static const char *const names[] = {
		"work/empty/", "work/cache/",  "work/cache/file",    "work/second",
		"work/linked", "loose/",       "loose/file",	     "loose/single",
		"loose/dir/",  "loose/outer/", "loose/outer/inner/", "loose/outer/inner/file",
	};

	pinfold_world_enter(place);
	pinfold_world_fill();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pinfold_world_add(names[i]);
	must(link("work/linked", "loose/alias"));
}

static inline void supervise(FIXTURE_DATA(keeping) * self)
{
	struct pinfold_error error;

	self->wake.fd = must(pinfold_kernel_supervise(self->pen.kernel, self->pen.id, &error));
	self->wake.events = POLLIN;
}

static inline void set_up(FIXTURE_DATA(keeping) * self, const char *place, const struct spec *spec)
{
	make_world(place);
	pinfold_pen_open(&self->pen, spec, 0);
	self->batch = (struct pinfold_batch){};
	supervise(self);
}

FIXTURE_SETUP(keeping)
{
	set_up(self, BENCH, KEEPING(ENFORCE));
}

FIXTURE_TEARDOWN(keeping)
{
	pinfold_pen_close(&self->pen);
}

static inline bool fetch(FIXTURE_DATA(keeping) * self)
{
	if (pinfold_batch_next(&self->batch, &self->question))
		return true;
	pinfold_kernel_wakes(self->pen.kernel, NULL, NULL);
	check(!command(questions, self->pen.kernel, self->pen.id, &self->batch, &self->unfinished));
	return pinfold_batch_next(&self->batch, &self->question);
}

static inline bool has_ended(pid_t child)
{
	siginfo_t ended = {};

	must(waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT));
	return ended.si_pid;
}

/* Takes the next question, or returns false once @child has ended without one. */
static inline bool asks(FIXTURE_DATA(keeping) * self, pid_t child)
{
	while (!fetch(self)) {
		if (has_ended(child))
			return false;
		must(poll(&self->wake, 1, 2));
	}
	return true;
}

#define start_asking(self, call)                                  \
	({                                                        \
		pid_t asker_ = start_in(&(self)->pen, USER, call); \
		check(asks(self, asker_));                        \
		asker_;                                           \
	})

/* The errno of a child that has no more questions. */
static inline int end_unasked(FIXTURE_DATA(keeping) * self, pid_t child)
{
	if (asks(self, child))
		give_up("asked about op %d on %s", self->question.record.op, self->question.target);
	return pinfold_child_wait(child);
}

#define error_unasked(self, call) end_unasked(self, start_in(&(self)->pen, USER, call))

static inline void answer(FIXTURE_DATA(keeping) * self, enum pinfold_verdict verdict)
{
	check(!command(answer, self->pen.kernel, self->pen.id, self->question.record.seq, verdict,
		       verdict == PINFOLD_VERDICT_DENY ? "the disk is full" : NULL));
}

static inline int end_after(FIXTURE_DATA(keeping) * self, pid_t child, enum pinfold_verdict verdict)
{
	answer(self, verdict);
	return end_unasked(self, child);
}

static inline bool is_unfinished(FIXTURE_DATA(keeping) * self, uint64_t id)
{
	check(!fetch(self));
	for (size_t i = 0; i < self->unfinished.count; i++)
		if (self->unfinished.ids[i] == id)
			return true;
	return false;
}

/* Whether the label's new records have a refusal for want of keeping, with @flag. */
static inline bool was_unkept(FIXTURE_DATA(keeping) * self, enum pinfold_op op, __u16 flag)
{
	const struct event *event;

	pinfold_pen_read(&self->pen);
	event = pinfold_pen_find(&self->pen, op, PINFOLD_VERDICT_DENY, PINFOLD_CAUSE_UNKEPT);
	return event && event->head.flags & flag &&
	       (flag != PINFOLD_RECORD_ANSWERED || !strcmp(event->text, "the disk is full"));
}

static inline uint64_t inode_of(const char *path)
{
	struct stat file;

	return !path || lstat(path, &file) ? 0 : file.st_ino;
}

static inline void forget_names(void)
{
	must(syscall(SYS_mount, NULL, DISK, NULL, MS_REMOUNT, NULL));
}

static inline void move_to_disk(FIXTURE_DATA(keeping) * self)
{
	pinfold_pen_close(&self->pen);
	set_up(self, DISK, KEEPING(ENFORCE));
}

static inline void mount_disk(void)
{
	pinfold_bench_shell("truncate -s 16M ext4.img && mkdir ext4 &&\n"
			    "mkfs.ext4 -q -O ^has_journal -b 1024 -I 256 -N 8192 ext4.img &&\n"
			    "mount -o loop ext4.img ext4");
}

#endif
