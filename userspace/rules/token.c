// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/token.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define UTF8_MAX 4

static const char *read_member(const char **cursor, uint8_t *member)
{
	*cursor += **cursor == '\\';
	*member = **cursor;
	if (!*member || *member == '/')
		return "a '[' is never closed; write '\\[' for the character itself";
	if (*member >= 0x80)
		return "'[]' takes only ASCII; list other characters in '{}'";
	++*cursor;
	return NULL;
}

static const char *read_set(const char **cursor, struct pinfold_token *token)
{
	token->negated = **cursor == '!' || **cursor == '^';
	*cursor += token->negated;
	do {
		uint8_t first, last;
		const char *fault;

		if ((*cursor)[0] == '[' && (*cursor)[1] == ':')
			return "'[]' takes no named class; write a range such as [0-9]";
		fault = read_member(cursor, &first);
		last = first;
		if (!fault && (*cursor)[0] == '-' && (*cursor)[1] != ']') {
			++*cursor;
			fault = read_member(cursor, &last);
		}
		if (fault)
			return fault;
		if (first > last)
			return "a range in '[]' runs backwards";
		for (unsigned int byte = first; byte <= last; byte++)
			token->members[byte / 64] |= 1ULL << byte % 64;
	} while (**cursor != ']');
	++*cursor;
	return NULL;
}

static const char *read_character(const char **cursor, struct pinfold_token *token)
{
	const char *text = *cursor + (**cursor == '\\');

	if (!*text || *text == '/')
		return "a backslash has nothing to escape";
	token->text = text;
	token->length = 1;
	if ((uint8_t)*text >= 0xc0)
		while (token->length < UTF8_MAX && pinfold_byte_continues(text[token->length]))
			token->length++;
	*cursor = text + token->length;
	return NULL;
}

void pinfold_token_read(const char **cursor, struct pinfold_token *token)
{
	const char *fault = NULL;

	*token = (struct pinfold_token){};
	switch (**cursor) {
	case '*':
		token->kind = PINFOLD_TOKEN_STAR;
		*cursor += strspn(*cursor, "*");
		break;
	case '?':
		token->kind = PINFOLD_TOKEN_SET;
		token->negated = true;
		++*cursor;
		break;
	case '[':
		token->kind = PINFOLD_TOKEN_SET;
		++*cursor;
		fault = read_set(cursor, token);
		break;
	default:
		fault = read_character(cursor, token);
	}
	if (fault) {
		*token = (struct pinfold_token){ .kind = PINFOLD_TOKEN_FAULT, .text = fault };
		*cursor = strchrnul(*cursor, '/');
	}
}

static bool is_member(const struct pinfold_token *set, uint8_t byte)
{
	return byte < 0x80 && set->members[byte / 64] >> byte % 64 & 1;
}

bool pinfold_token_admits(const struct pinfold_token *set, uint8_t byte, bool fold)
{
	if (byte == '/' || pinfold_byte_continues(byte))
		return false;
	return set->negated !=
	       (is_member(set, byte) || (fold && is_member(set, pinfold_byte_other_case(byte))));
}

static size_t spell_wide(char spellings[PINFOLD_SPELLINGS_MAX][MB_LEN_MAX + 1], size_t length)
{
	static locale_t utf8;
	mbstate_t state = {};
	size_t count = 1;
	locale_t before;
	wchar_t wide;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	before = uselocale(utf8);
	if (mbrtowc(&wide, spellings[0], length, &state) == length) {
		const wchar_t cases[] = { towlower(wide), towupper(wide) };

		for (size_t i = 0; i < 2; i++)
			if (cases[i] != wide &&
			    wcrtomb(spellings[count], cases[i], &state) <= UTF8_MAX)
				count++;
	}
	uselocale(before);
	return count;
}

size_t pinfold_token_spell(const struct pinfold_token *character, bool fold,
			   char spellings[PINFOLD_SPELLINGS_MAX][MB_LEN_MAX + 1])
{
	memset(spellings, 0, PINFOLD_SPELLINGS_MAX * sizeof(*spellings));
	memcpy(spellings[0], character->text, character->length);
	if (!fold)
		return 1;
	if (character->length > 1)
		return spell_wide(spellings, character->length);
	spellings[1][0] = pinfold_byte_other_case(spellings[0][0]);
	return spellings[1][0] == spellings[0][0] ? 1 : 2;
}

bool pinfold_component_is_literal(const char *text)
{
	struct pinfold_token token;

	while (pinfold_token_next(&text, &token))
		if (token.kind != PINFOLD_TOKEN_CHARACTER)
			return false;
	return true;
}
