// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/kernel.h"

#include <string.h>
#include <sys/mman.h>

#include "kernel/netlink.h"
#include "util/alloc.h"
#include "util/file.h"

#define OBJECT_OVERHEAD 48

struct pinfold_kernel {
	struct pinfold_netlink calls;
	struct pinfold_netlink wakes;
	struct nl_msg *reply; /* holds the last batch */
};

struct pinfold_kernel *pinfold_kernel_open(struct pinfold_error *err)
{
	struct pinfold_kernel *kernel __kernel_link = pinfold_alloc(1, sizeof(*kernel));

	return pinfold_netlink_open(&kernel->calls, 0, err) ? NULL : pinfold_take(kernel);
}

void pinfold_kernel_close(struct pinfold_kernel *kernel)
{
	if (!kernel)
		return;
	pinfold_netlink_close(&kernel->calls);
	pinfold_netlink_close(&kernel->wakes);
	nlmsg_free(kernel->reply);
	free(kernel);
}

static struct nl_msg *about_label(struct pinfold_kernel *kernel, enum pinfold_command command,
				  uint64_t id, size_t room)
{
	struct nl_msg *message = pinfold_netlink_message(&kernel->calls, command, 0, room);

	nla_put_u64(message, PINFOLD_A_ID, id);
	return message;
}

static uint64_t number(struct nlattr *attribute)
{
	if (!attribute)
		return 0;
	return nla_len(attribute) == sizeof(uint64_t) ? nla_get_u64(attribute) :
							nla_get_u32(attribute);
}

static void read_info(struct nl_msg *message __maybe_unused, struct nlattr **attributes, void *data)
{
	struct pinfold_label_info *info = data;

	*info = (struct pinfold_label_info){
		.id = number(attributes[PINFOLD_A_ID]),
		.owner = number(attributes[PINFOLD_A_OWNER]),
		.cgroup_id = number(attributes[PINFOLD_A_CGROUP_ID]),
		.mode = number(attributes[PINFOLD_A_MODE]),
		.generation = number(attributes[PINFOLD_A_GENERATION]),
		.state = number(attributes[PINFOLD_A_STATE]),
		.seq = number(attributes[PINFOLD_A_SEQ]),
		.bytes = number(attributes[PINFOLD_A_BYTES]),
	};
	if (attributes[PINFOLD_A_NAME])
		nla_strlcpy(info->name, attributes[PINFOLD_A_NAME], sizeof(info->name));
}

static size_t room_for(const struct pinfold_contents *contents)
{
	size_t room = 0;

	for (size_t i = 0; i < contents->object_count; i++)
		room += OBJECT_OVERHEAD + strlen(contents->objects[i].path ?: "");
	return room;
}

static void put_object(struct nl_msg *message, const struct pinfold_object *object)
{
	struct nlattr *nest = nla_nest_start(message, PINFOLD_A_OBJECT | NLA_F_NESTED);

	nla_put_u32(message, PINFOLD_OBJECT_A_KIND, object->kind);
	nla_put_u32(message, PINFOLD_OBJECT_A_FD, object->fd);
	if (object->path)
		nla_put_string(message, PINFOLD_OBJECT_A_PATH, object->path);
	if (object->rights)
		nla_put_u32(message, PINFOLD_OBJECT_A_RIGHTS, object->rights);
	nla_nest_end(message, nest);
}

static int send_contents(struct pinfold_kernel *kernel, struct nl_msg *message,
			 const struct pinfold_contents *contents, struct pinfold_label_info *info,
			 struct pinfold_error *err)
{
	int table __close = -1;

	if (contents->table) {
		table = memfd_create("pinfold-table", MFD_CLOEXEC);
		if (table < 0 || pinfold_fd_write(table, contents->table, contents->table_size))
			return pinfold_error_errno(err, "can't hand the policy to the module");
		nla_put_u32(message, PINFOLD_A_TABLE_FD, table);
	}
	for (size_t i = 0; i < contents->object_count; i++)
		put_object(message, &contents->objects[i]);
	return pinfold_netlink_call(&kernel->calls, message, read_info, info, err);
}

int pinfold_kernel_create(struct pinfold_kernel *kernel, const char *name, uid_t owner,
			  int cgroup_fd, uint32_t flags, const struct pinfold_contents *contents,
			  uint64_t *id, struct pinfold_error *err)
{
	struct nl_msg *message __message =
		pinfold_netlink_message(&kernel->calls, PINFOLD_CMD_CREATE, 0,
					strlen(name) + room_for(contents));
	struct pinfold_label_info info = {};

	nla_put_string(message, PINFOLD_A_NAME, name);
	nla_put_u32(message, PINFOLD_A_OWNER, owner);
	nla_put_u32(message, PINFOLD_A_CGROUP_FD, cgroup_fd);
	nla_put_u32(message, PINFOLD_A_FLAGS, flags);
	if (send_contents(kernel, message, contents, &info, err))
		return -1;
	*id = info.id;
	return 0;
}

int pinfold_kernel_update(struct pinfold_kernel *kernel, uint64_t id,
			  const struct pinfold_contents *contents, uint32_t *generation,
			  struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_UPDATE, id,
						       room_for(contents));
	struct pinfold_label_info info = {};

	if (send_contents(kernel, message, contents, &info, err))
		return -1;
	*generation = info.generation;
	return 0;
}

static int order(struct pinfold_kernel *kernel, enum pinfold_command command, uint64_t id,
		 struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, command, id, 0);

	return pinfold_netlink_call(&kernel->calls, message, NULL, NULL, err);
}

int pinfold_kernel_unbind(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err)
{
	return order(kernel, PINFOLD_CMD_UNBIND, id, err);
}

int pinfold_kernel_destroy(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err)
{
	return order(kernel, PINFOLD_CMD_DESTROY, id, err);
}

int pinfold_kernel_cut(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err)
{
	return order(kernel, PINFOLD_CMD_CUT, id, err);
}

int pinfold_kernel_get(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_label_info *info,
		       struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_GET, id, 0);

	return pinfold_netlink_call(&kernel->calls, message, read_info, info, err);
}

struct listing {
	struct pinfold_label_info *infos;
	size_t count;
};

static void read_listed(struct nl_msg *message, struct nlattr **attributes, void *data)
{
	struct listing *listing = data;

	read_info(message, attributes, pinfold_append(listing->infos, listing->count));
}

int pinfold_kernel_list(struct pinfold_kernel *kernel, struct pinfold_label_info **infos,
			size_t *count, struct pinfold_error *err)
{
	struct nl_msg *message __message = pinfold_netlink_message(&kernel->calls, PINFOLD_CMD_GET,
								   NLM_F_DUMP, 0);
	struct listing listing = {};

	if (pinfold_netlink_call(&kernel->calls, message, read_listed, &listing, err)) {
		free(listing.infos);
		return -1;
	}
	*infos = listing.infos;
	*count = listing.count;
	return 0;
}

struct fetch {
	struct pinfold_kernel *kernel;
	struct pinfold_batch *batch;
};

static void read_batch(struct nl_msg *message, struct nlattr **attributes, void *data)
{
	struct nlattr *records = attributes[PINFOLD_A_RECORDS];
	struct fetch *fetch = data;

	nlmsg_get(message);
	nlmsg_free(fetch->kernel->reply);
	fetch->kernel->reply = message;
	fetch->batch->data = records ? nla_data(records) : NULL;
	fetch->batch->size = records ? nla_len(records) : 0;
	fetch->batch->seq = number(attributes[PINFOLD_A_SEQ]);
}

static int fetch_batch(struct pinfold_kernel *kernel, struct nl_msg *message,
		       struct pinfold_batch *batch, struct pinfold_error *err)
{
	struct fetch fetch = { kernel, batch };

	*batch = (struct pinfold_batch){};
	return pinfold_netlink_call(&kernel->calls, message, read_batch, &fetch, err);
}

int pinfold_kernel_read(struct pinfold_kernel *kernel, uint64_t id, uint64_t stored,
			struct pinfold_batch *batch, struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_READ, id, 0);

	nla_put_u64(message, PINFOLD_A_SEQ, stored);
	return fetch_batch(kernel, message, batch, err);
}

int pinfold_kernel_questions(struct pinfold_kernel *kernel, uint64_t id,
			     struct pinfold_batch *batch, struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_QUESTIONS, id, 0);

	return fetch_batch(kernel, message, batch, err);
}

int pinfold_kernel_note(struct pinfold_kernel *kernel, uint64_t id, const char *text,
			enum pinfold_verdict verdict, struct pinfold_error *err)
{
	size_t length = strlen(text);
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_NOTE, id, length);

	if (length > PINFOLD_TEXT_MAX)
		return pinfold_error_code(err, ERANGE, "a note can hold %d bytes at most",
					  PINFOLD_TEXT_MAX);
	nla_put(message, PINFOLD_A_TEXT, length, text);
	nla_put_u32(message, PINFOLD_A_VERDICT, verdict);
	return pinfold_netlink_call(&kernel->calls, message, NULL, NULL, err);
}

int pinfold_kernel_seal(struct pinfold_kernel *kernel, uint64_t id, uint64_t question, int fd,
			struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_SEAL, id, 0);

	nla_put_u64(message, PINFOLD_A_SEQ, question);
	nla_put_u32(message, PINFOLD_A_FILE_FD, fd);
	return pinfold_netlink_call(&kernel->calls, message, NULL, NULL, err);
}

int pinfold_kernel_answer(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			  enum pinfold_verdict verdict, const char *reason,
			  struct pinfold_error *err)
{
	size_t length = strnlen(reason ?: "", PINFOLD_REASON_MAX);
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_ANSWER, id, length);

	nla_put_u64(message, PINFOLD_A_SEQ, question);
	nla_put_u32(message, PINFOLD_A_VERDICT, verdict);
	if (length)
		nla_put(message, PINFOLD_A_TEXT, length, reason);
	return pinfold_netlink_call(&kernel->calls, message, NULL, NULL, err);
}

static int listen_for_wakes(struct pinfold_kernel *kernel, struct nl_msg *message,
			    struct pinfold_error *err)
{
	struct pinfold_netlink *wakes = &kernel->wakes;

	if (!wakes->socket && pinfold_netlink_open(wakes, kernel->calls.family, err)) {
		pinfold_netlink_close(wakes);
		return -1;
	}
	if (pinfold_netlink_call(wakes, message, NULL, NULL, err))
		return -1;
	return nl_socket_get_fd(wakes->socket);
}

int pinfold_kernel_subscribe(struct pinfold_kernel *kernel, struct pinfold_error *err)
{
	struct nl_msg *message __message = pinfold_netlink_message(&kernel->calls,
								   PINFOLD_CMD_SUBSCRIBE, 0, 0);

	return listen_for_wakes(kernel, message, err);
}

int pinfold_kernel_supervise(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err)
{
	struct nl_msg *message __message = about_label(kernel, PINFOLD_CMD_SUPERVISE, id, 0);

	return listen_for_wakes(kernel, message, err);
}

struct waker {
	void (*wake)(uint64_t id, void *data);
	void *data;
};

static void read_wake(struct nl_msg *message __maybe_unused, struct nlattr **attributes, void *data)
{
	struct waker *waker = data;

	waker->wake(number(attributes[PINFOLD_A_ID]), waker->data);
}

void pinfold_kernel_wakes(struct pinfold_kernel *kernel, void (*wake)(uint64_t id, void *data),
			  void *data)
{
	struct waker waker = { wake, data };

	if (pinfold_netlink_poll(&kernel->wakes, wake ? read_wake : NULL, &waker) && wake)
		wake(PINFOLD_WAKE_ALL, data);
}
