/* The names and fields of Java classes, learnt once for each. Any thread with a JNIEnv, outside GC
 * callbacks. It takes no lock, and keeps no class loaded. */
#ifndef EDENSCOPE_AGENT_SPARK_LAYOUTS_H
#define EDENSCOPE_AGENT_SPARK_LAYOUTS_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

/* A holder is a Scala collection, a part of one, or a tuple. */
enum form { FORM_PLAIN, FORM_HOLDER, FORM_ARRAY, FORM_VECTOR, FORM_OPTION, FORM_STRING };

struct field {
    char *name; /* without the prefix that Scala gives a private field which an inner class uses */
    jfieldID id;
    char type;
    bool is_final;
    bool may_hold; /* its type is neither the JDK's nor a function */
    bool is_link;  /* a collection's field that leads to items which no other field leads to */
};

/* Constant but for its label, and never freed. */
struct layout {
    jweak class;
    char *name, *kind; /* see object_kind */
    enum form form;
    struct layout *super;
    _Atomic(const char *) label; /* for its user to remember a text by */
    size_t field_count;
    struct field fields[];
};

/* Takes a local reference. NULL for a lambda, and when there is no room. */
struct layout *layout_of(JNIEnv *jni, jclass class);

#endif
