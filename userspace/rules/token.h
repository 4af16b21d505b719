/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pieces of one component of a pattern. */
#ifndef PINFOLD_RULES_TOKEN_H
#define PINFOLD_RULES_TOKEN_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PINFOLD_SPELLINGS_MAX 3

enum pinfold_token_kind {
	PINFOLD_TOKEN_CHARACTER,
	PINFOLD_TOKEN_STAR,
	PINFOLD_TOKEN_SET, /* "?" is the negated empty one */
	PINFOLD_TOKEN_FAULT,
};

struct pinfold_token {
	enum pinfold_token_kind kind;
	const char *text; /* a character's bytes, or what the fault is */
	size_t length;
	bool negated;
	uint64_t members[2]; /* ASCII */
};

/* The slow path of pinfold_token_next(): a wildcard, an escape, or a character outside ASCII. */
void pinfold_token_read(const char **cursor, struct pinfold_token *token);

/* Reads a token and moves @cursor past it. Returns false at a slash or the end. */
static inline bool pinfold_token_next(const char **cursor, struct pinfold_token *token)
{
	uint8_t byte = **cursor;

	if (!byte || byte == '/')
		return false;
	if (byte == '*' || byte == '?' || byte == '[' || byte == '\\' || byte >= 0x80)
		pinfold_token_read(cursor, token);
	else
		*token = (struct pinfold_token){ .text = (*cursor)++, .length = 1 };
	return true;
}

/* Whether a set matches the character that begins with @byte. */
bool pinfold_token_admits(const struct pinfold_token *set, uint8_t byte, bool fold);

/* Stores a character as it is written and, to @fold, in each other case. Counts them. */
size_t pinfold_token_spell(const struct pinfold_token *character, bool fold,
			   char spellings[PINFOLD_SPELLINGS_MAX][MB_LEN_MAX + 1]);

/* Whether the component at @text has no wildcard. */
bool pinfold_component_is_literal(const char *text);

/* Whether the component at @text is "**". */
static inline bool pinfold_component_is_deep(const char *text)
{
	return text[0] == '*' && text[1] == '*' && (!text[2] || text[2] == '/');
}

static inline bool pinfold_byte_continues(uint8_t byte)
{
	return (byte & 0xc0) == 0x80;
}

/* The same whatever the locale. */
static inline uint8_t pinfold_byte_other_case(uint8_t byte)
{
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z' ? byte ^ 0x20 : byte;
}

#endif
