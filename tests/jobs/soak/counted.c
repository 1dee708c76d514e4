/* Linked into the agent with --wrap, this keeps the bytes that it has allocated and not freed in
 * the file named by SOAK_COUNTER, apart from the JVM's own use of malloc. */

#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
char *__wrap_strdup(const char *text);
void __wrap_free(void *memory);

static atomic_long *bytes;

__attribute__((constructor)) static void map_counter(void)
{
    const char *path = getenv("SOAK_COUNTER");
    int file = path ? open(path, O_RDWR) : -1;
    bytes = mmap(NULL, sizeof *bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

static void *counted(void *memory)
{
    *bytes += (long)malloc_usable_size(memory);
    return memory;
}

void *__wrap_realloc(void *memory, size_t size)
{
    *bytes -= (long)malloc_usable_size(memory);
    return counted(__real_realloc(memory, size));
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return counted(__real_calloc(count, size));
}

char *__wrap_strdup(const char *text)
{
    return counted(strndup(text, strlen(text)));
}

void __wrap_free(void *memory)
{
    *bytes -= (long)malloc_usable_size(memory);
    __real_free(memory);
}
