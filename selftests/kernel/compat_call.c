// SPDX-License-Identifier: GPL-2.0-only
#include "compat_call.h"

#include <elf.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "must.h"

#define PAGE 4096
#define MEMORY ((void *)0x10001000)

void *pinfold_compat_memory(void)
{
	check(mmap(MEMORY, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		   -1, 0) == MEMORY);
	return MEMORY;
}

#ifdef __aarch64__
/* A 64-bit process has no way to such a call, so this runs a program that exits with the errno. */
static int call(long number, long first, long second, long third)
{
	static struct program {
		Elf32_Ehdr file;
		Elf32_Phdr segment;
		uint32_t code[6], registers[4];
		char memory[PAGE] __attribute__((aligned(PAGE)));
	} program;
	const uint32_t start = (uintptr_t)MEMORY - PAGE;
	int fd = must(memfd_create("compat", MFD_CLOEXEC)), status;

	program = (struct program){
		.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
			  .e_type = ET_EXEC, .e_machine = EM_ARM, .e_version = EV_CURRENT,
			  .e_entry = start + offsetof(struct program, code),
			  .e_phoff = sizeof(Elf32_Ehdr), .e_flags = EF_ARM_EABI_VER5,
			  .e_ehsize = sizeof(Elf32_Ehdr), .e_phentsize = sizeof(Elf32_Phdr), .e_phnum = 1 },
		.segment = { .p_type = PT_LOAD, .p_vaddr = start, .p_filesz = sizeof(program),
			     .p_memsz = sizeof(program), .p_flags = PF_R | PF_W | PF_X },
		.code = {
			0xe28f3010, /* adr r3, registers */
			0xe8930087, /* ldm r3, {r0, r1, r2, r7} */
			0xef000000, /* svc 0 */
			0xe2600000, /* neg r0, r0 */
			0xe3a07001, /* mov r7, #1, which is exit */
			0xef000000, /* svc 0 */
		},
		.registers = { first, second, third, number },
	};
	memcpy(program.memory, MEMORY, PAGE);
	must(write(fd, &program, sizeof(program)));
	if (!must(fork()))
		must(fexecve(fd, (char *[]){ "compat", NULL }, environ));
	must(wait(&status));
	check(WIFEXITED(status));
	return -WEXITSTATUS(status);
}
#else
static int call(long number, long first, long second, long third)
{
	int result;

	asm volatile("int $0x80"
		     : "=a"(result)
		     : "a"(number), "b"(first), "c"(second), "d"(third)
		     : "memory", "r8", "r9", "r10", "r11");
	return result;
}
#endif

int pinfold_compat_call(long number, long first, long second, long third)
{
	int result = call(number, first, second, third);

	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}
