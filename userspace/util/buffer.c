// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/buffer.h"

#include "util/alloc.h"

void pinfold_buffer_grow(struct pinfold_buffer *buffer, size_t more)
{
	size_t needed = buffer->length + more + 1;

	buffer->capacity = needed + needed / 2 + 64;
	buffer->data = pinfold_resize(buffer->data, buffer->capacity, 1);
}

char *pinfold_buffer_take(struct pinfold_buffer *buffer)
{
	char *text = pinfold_buffer_text(buffer);

	*buffer = (struct pinfold_buffer){};
	return text;
}

void pinfold_buffer_clear(struct pinfold_buffer *buffer)
{
	free(pinfold_buffer_take(buffer));
}
