// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/closed_access.h"

#include "rules/op.h"
#include "supervisor/grant_rules.h"
#include "util/alloc.h"
#include "util/text.h"

void pinfold_closed_access_of_host(struct pinfold_closed_access *access, const char *host)
{
	access->text = pinfold_format("connect %s", host);
	access->grants[0] = (struct pinfold_grant_spec){ PINFOLD_GRANT_HOST, pinfold_strdup(host) };
	access->grant_count = 1;
}

static void add_word(struct pinfold_buffer *out, const char *before, const char *word)
{
	char *quoted __free = pinfold_text_quote(word);

	pinfold_buffer_printf(out, "%s%s", before, quoted);
}

/* Adds the grant that @path lacks, if any. False if the user is not to be asked for it. */
static bool add_path(struct pinfold_closed_access *access,
		     const struct pinfold_generation *generation,
		     const struct pinfold_record *record, const char *path)
{
	bool changes = pinfold_op_is_change(record->op);
	bool folder = record->flags & PINFOLD_RECORD_DIRECTORY && !pinfold_text_ends(path, "/");
	char *name __free = pinfold_format("%s%s", path, folder ? "/" : "");
	struct pinfold_grant_spec grant = { changes ? PINFOLD_GRANT_WRITE : PINFOLD_GRANT_READ,
					    name };
	struct pinfold_error err;

	/* A file beneath no anchor has a relative name, so its restrictions can't be looked up. */
	if (path[0] != '/' || pinfold_grant_vet(generation, 0, &grant, &err))
		return false;
	if (pinfold_grant_is_covered(generation, &grant))
		return true;
	if (pinfold_rulebook_explain(&generation->book, record->op, record->cause, name).quiet)
		return false;
	grant.target = pinfold_take(name);
	access->grants[access->grant_count++] = grant;
	return true;
}

bool pinfold_closed_access_of_question(struct pinfold_closed_access *access,
				       const struct pinfold_generation *generation,
				       const struct pinfold_event *question)
{
	const struct pinfold_record *record = &question->record;
	char endpoint[PINFOLD_ENDPOINT_MAX];
	struct pinfold_buffer text = {};

	if (record->flags & PINFOLD_RECORD_QUIET)
		return false;
	if (record->op == PINFOLD_OP_CONNECT) {
		pinfold_closed_access_of_host(access, pinfold_record_endpoint(record, endpoint));
		return true;
	}
	if ((*question->source && !add_path(access, generation, record, question->source)) ||
	    !add_path(access, generation, record, question->target))
		return false;

	pinfold_buffer_puts(&text, pinfold_op_name(record->op));
	if (*question->source)
		add_word(&text, " ", question->source);
	add_word(&text, *question->source ? " -> " : " ", question->target);
	if (record->op == PINFOLD_OP_SYMLINK)
		add_word(&text, " -> ", question->text);
	access->text = pinfold_buffer_take(&text);
	return true;
}

bool pinfold_closed_access_is_granted(const struct pinfold_closed_access *access,
				      const struct pinfold_generation *generation)
{
	for (size_t i = 0; i < access->grant_count; i++)
		if (!pinfold_grant_is_covered(generation, &access->grants[i]))
			return false;
	return true;
}

char *pinfold_closed_access_flags(const struct pinfold_closed_access *access)
{
	struct pinfold_buffer flags = {};

	for (size_t i = 0; i < access->grant_count; i++) {
		pinfold_buffer_printf(&flags, "%s--%s", i ? " " : "",
				      pinfold_grant_name(access->grants[i].kind));
		add_word(&flags, " ", access->grants[i].target);
	}
	return pinfold_buffer_take(&flags);
}

void pinfold_closed_access_clear(struct pinfold_closed_access *access)
{
	for (size_t i = 0; i < access->grant_count; i++)
		free((char *)access->grants[i].target);
	free(access->text);
	*access = (struct pinfold_closed_access){};
}
