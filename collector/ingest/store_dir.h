/* The folder that a collector writes in. */
#ifndef EDENSCOPE_COLLECTOR_INGEST_STORE_DIR_H
#define EDENSCOPE_COLLECTOR_INGEST_STORE_DIR_H

#include <stdbool.h>

/* Makes it and its parents if need be, and checks that it can be written in. */
bool store_dir_make(const char *dir);

/* Keeps other collectors out of it until this process ends, however it ends. */
bool store_dir_lock(const char *dir);

#endif
