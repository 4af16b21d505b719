// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/object_reader.h"

#include <search.h>
#include <sha1.h>
#include <sha2.h>
#include <signal.h>
#include <sys/socket.h>

#include "git/plumbing.h"
#include "util/alloc.h"
#include "util/text.h"

#define OBJECT_BYTES_MAX (16 << 20)
#define CACHE_BYTES_MAX (256 << 20)
#define RESTING_BYTES_MAX (32 << 20)
#define STALL_SECONDS 5

void pinfold_object_name(const char *type, const struct pinfold_content *content, bool sha256,
			 char id[PINFOLD_GIT_ID_SIZE])
{
	struct pinfold_buffer object __buffer = {};

	pinfold_buffer_printf(&object, "%s %zu", type, content->size);
	pinfold_buffer_add_word(&object, "");
	pinfold_buffer_add(&object, content->data, content->size);
	(sha256 ? SHA256Data : SHA1Data)((const uint8_t *)object.data, object.length, id);
}

static int start(struct pinfold_object_reader *reader)
{
	static const char *const args[] = { "--no-replace-objects", "cat-file", "--batch", NULL };
	const struct timeval limit = { STALL_SECONDS, 0 };
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	reader->pid = pinfold_git_start(&(struct pinfold_git_call){ reader->git_dir, ends[1],
								    ends[1], -1, 0 },
					args);
	close(ends[1]);
	reader->socket = pinfold_must(fdopen(ends[0], "r"));
	return reader->pid < 0 ?
		       -1 :
		       setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

static void free_object(void *data)
{
	struct pinfold_git_object *object = data;

	free(object->content.data);
	free(object);
}

/* Leaves the type empty if the object is missing. */
static int fetch(struct pinfold_object_reader *reader, const char *name,
		 struct pinfold_git_object *object)
{
	char *request __free = pinfold_format("%s\n", name);
	struct pinfold_content *content = &object->content;
	char header[512];

	if ((!reader->socket && start(reader)) ||
	    send(fileno(reader->socket), request, strlen(request), MSG_NOSIGNAL) < 0 ||
	    !fgets(header, sizeof(header), reader->socket))
		return -1;
	if (pinfold_text_ends(header, " missing\n"))
		return 0;
	if (sscanf(header, "%64s %7s %zu", object->id, object->type, &content->size) != 3 ||
	    content->size > OBJECT_BYTES_MAX || reader->cached_bytes > CACHE_BYTES_MAX)
		return -1;
	content->data = pinfold_alloc(content->size + 1, 1);
	if (!fread(content->data, content->size + 1, 1, reader->socket))
		return -1;
	content->data[content->size] = '\0';
	return 0;
}

static bool is_genuine(const struct pinfold_git_object *object, const char *name)
{
	char id[PINFOLD_GIT_ID_SIZE];

	pinfold_object_name(object->type, &object->content,
			    strlen(object->id) == 2 * PINFOLD_GIT_SHA256_SIZE, id);
	return !strcmp(id, object->id) &&
	       (!strcmp(id, name) || !pinfold_text_consists_of(name, PINFOLD_DIGITS "abcdef"));
}

/* An object begins with its name, so that can serve as a key. */
static int by_id(const void *a, const void *b)
{
	return strcmp(a, b);
}

const struct pinfold_git_object *pinfold_object_read(struct pinfold_object_reader *reader,
						     const char *name)
{
	struct pinfold_git_object **found = tfind(name, &reader->cache, by_id), *object;

	if (found || reader->failed)
		return found ? *found : NULL;
	object = pinfold_alloc(1, sizeof(*object));
	reader->failed = fetch(reader, name, object);
	if (!reader->failed && *object->type && is_genuine(object, name))
		found = pinfold_must(tsearch(object, &reader->cache, by_id));
	if (found && *found == object)
		reader->cached_bytes += sizeof(*object) + object->content.size;
	else
		free_object(object);
	return found ? *found : NULL;
}

static void empty_cache(struct pinfold_object_reader *reader)
{
	tdestroy(pinfold_take(reader->cache), free_object);
	reader->cached_bytes = 0;
}

void pinfold_object_reader_rest(struct pinfold_object_reader *reader)
{
	if (reader->socket)
		fclose(pinfold_take(reader->socket));
	if (reader->pid > 0) {
		kill(reader->pid, SIGKILL);
		pinfold_git_wait(reader->pid);
	}
	reader->pid = 0;
	reader->failed = false;
	if (reader->cached_bytes > RESTING_BYTES_MAX)
		empty_cache(reader);
}

void pinfold_object_reader_clear(struct pinfold_object_reader *reader)
{
	pinfold_object_reader_rest(reader);
	empty_cache(reader);
}
